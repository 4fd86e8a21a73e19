"""Try an installed memviz as a person with no Python would: a scratch home, and only git.

Usage: python packaging/smoke.py [--keyring] EXECUTABLE

It needs nothing but the standard library, and runs on Linux, macOS and Windows.
"""

import argparse
import json
import re
import runpy
import subprocess
import sys
import tempfile
import time
import tomllib
import urllib.error
import urllib.request
from collections import Counter
from pathlib import Path

from folders import ROOT
from smoke_user import PATIENCE, Failure, User, expect

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "smoke", "version": "1"},
}
NOTE = {"topic": "gotchas", "title": "Café", "content": "The kiosk’s menu says 抹茶, not matcha."}
# One function in each language that has a grammar, and in one that only Pygments can read.
FUNCTIONS = {
    "sh": "NAME() {\n  echo VALUE\n}\n",
    "c": "int NAME(void) {\n  return VALUE;\n}\n",
    "cs": "class OfNAME {\n  int NAME() { return VALUE; }\n}\n",
    "cpp": "auto NAME() -> int {\n  return VALUE;\n}\n",
    "go": "func NAME() int {\n  return VALUE\n}\n",
    "java": "class OfNAME {\n  int NAME() { return VALUE; }\n}\n",
    "js": "function NAME() {\n  return VALUE\n}\n",
    "kt": "fun NAME(): Int {\n  return VALUE\n}\n",
    "php": "<?php\nfunction NAME() {\n  return VALUE;\n}\n?>\n",
    "py": "def NAME():\n    return VALUE\n",
    "rb": "def NAME\n  VALUE\nend\n",
    "rs": "fn NAME() -> i32 {\n  VALUE\n}\n",
    "swift": "func NAME() -> Int {\n  return VALUE\n}\n",
    "ts": "function NAME(): number {\n  return VALUE\n}\n",
    "tsx": "function NAME() {\n  return <b>{VALUE}</b>\n}\n",
    "lua": "function NAME()\n  return VALUE\nend\n",
}


def version(user: User) -> None:
    wanted = runpy.run_path(str(ROOT / "memviz/__init__.py"))["__version__"]
    said = user.run("--version")
    expect(wanted in said.split(), f"version {wanted}", said)


def screenshot(user: User) -> None:
    png, bitmap = user.home / "demo.png", user.home / "demo.ppm"
    user.run("demo", user.home / "demo", "--screenshot", png)
    expect(png.read_bytes().startswith(b"\x89PNG"), "a PNG file", png.read_bytes()[:8])
    # This format needs no decoder: a line of text, then three bytes a pixel.
    user.run("open", user.home / "demo", "--theme", "dark", "--screenshot", bitmap)
    pixels = bitmap.read_bytes().split(b"\n255\n", 1)[1]
    areas = Counter(f"#{pixels[at : at + 3].hex()}" for at in range(0, len(pixels), 3))
    colours = tomllib.loads((ROOT / "resources/themes/colours.toml").read_text("utf-8"))["dark"]
    for part, least in {"canvas": 100_000, "sidebar": 50_000, "fresh": 1000, "stale": 100}.items():
        expect(areas[colours[part]] >= least, f"{least} pixels of {part}", areas[colours[part]])


def stdio(user: User) -> None:
    with user.agent(HELLO) as call:
        stored = call("memory_store", **NOTE)
        found = call("memory_context", context="the kiosk's menus")["entries"]
    expect([entry["id"] for entry in found] == [stored["id"]], "the entry just stored", found)
    shown = user.ask("show", stored["id"])["content"]
    expect(shown == NOTE["content"], "the text as it was stored", shown)


def http(user: User) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}

    def post(**message: object) -> str:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        request = urllib.request.Request(endpoint["url"], body, headers)
        with direct.open(request, timeout=PATIENCE) as reply:
            if session := reply.headers["Mcp-Session-Id"]:
                headers["Mcp-Session-Id"] = session
            return reply.read().decode()

    with user.started("serve", "--port", "0", "--json") as server:
        endpoint = json.loads(server.stdout.readline())
        try:
            answer = post(id=1, method="initialize", params=HELLO)
        except urllib.error.HTTPError as refusal:
            answer = refusal.code
        expect(answer == 401, "401 without the token", answer)
        headers["Authorization"] = f"Bearer {endpoint['token']}"
        post(id=1, method="initialize", params=HELLO)
        post(method="notifications/initialized")
        answer = post(id=2, method="tools/call", params={"name": "memory_store", "arguments": NOTE})
    entries = user.ask("list")["entries"]
    expect([entry["content"] for entry in entries] == [NOTE["content"]], "one entry", answer)


def sync(user: User) -> None:
    user.commit({"docs/adr/0001-queue.md": _record("Use a queue")})
    report = user.ask("sync")
    expect(report["knowledge"]["added"] == 1, "one record added", report)


def background_sync(user: User) -> None:
    user.run("init")
    user.run("config", "sync.auto", "true")
    user.run("config", "sync.git_hook", "true")
    user.commit({"docs/adr/0001-cache.md": _record("Keep a cache")})
    deadline = time.monotonic() + PATIENCE
    while not (entries := user.ask("list")["entries"]) and time.monotonic() < deadline:
        time.sleep(0.2)
    expect(len(entries) == 1, "the git hook to sync one record", entries)


def connect(user: User) -> None:
    report = user.ask("connect", "claude-code", "--hooks")
    expect("memory_store" in report["tools"], "a server that starts", report)
    settings = json.loads((user.folder / ".mcp.json").read_bytes())
    command = Path(settings["mcpServers"]["memviz"]["command"])
    expect(command.samefile(user.program), f"the command {user.program}", command)
    user.run("add", "--topic", NOTE["topic"], "--title", NOTE["title"], NOTE["content"])
    briefing = user.run("hook", "SessionStart", given="{}")
    expect(re.search("Café|kiosk", briefing), "a briefing", briefing)


def grammars(user: User) -> None:
    def write(**values: int) -> None:
        for suffix, function in FUNCTIONS.items():
            text = "".join(
                function.replace("NAME", name).replace("VALUE", str(value))
                for name, value in values.items()
            )
            (user.folder / f"code.{suffix}").write_text(text)

    def expect_all(state: str) -> None:
        states = {entry["title"]: entry["freshness"] for entry in user.ask("list")["entries"]}
        expect(states == dict.fromkeys(FUNCTIONS, state), f"every entry to be {state}", states)

    write(pickColour=1, other=2)
    user.commit({})
    with user.agent(HELLO) as call:
        for suffix in FUNCTIONS:
            text = f"`pickColour` avoids bright shades in code.{suffix}."
            call(
                "memory_store", topic=suffix, title=suffix, content=text, sources=[f"code.{suffix}"]
            )
    # Only a reader that finds the two functions can tell these changes apart.
    write(pickColour=1, other=33)
    expect_all("drifted")
    write(pickColour=44, other=33)
    expect_all("stale")


def keyring(user: User) -> None:
    user.allow_keyring()
    for title in "Makes the key", "Reads it back":
        user.run("add", "--topic", "keys", "--title", title, f"{title}.")
    files = list(Path(user.environment["MEMVIZ_HOME"]).rglob("*.secret"))
    expect(not files, "the device key to be in the keyring", files)


def _record(title: str) -> str:
    return f"# 1. {title}\n\n## Status\n\nAccepted\n\n## Decision\n\n{title} for orders.\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("executable", type=Path)
    parser.add_argument("--keyring", action="store_true", help="also leave a key in the keyring")
    options = parser.parse_args()
    if not options.executable.is_file():
        parser.error(f"{options.executable} is not a file")
    checks = [version, screenshot, stdio, http, sync, background_sync, connect, grammars]
    failed = False
    for check in [*checks, keyring] if options.keyring else checks:
        # Windows cannot remove a folder that a background sync is still leaving.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            try:
                check(User(options.executable.absolute(), Path(scratch).resolve()))
            except (Failure, OSError, ValueError, subprocess.SubprocessError) as failure:
                failed = True
                print(f"FAILED {check.__name__}: {failure!s}", flush=True)
            else:
                print(f"ok     {check.__name__}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")
    main()
