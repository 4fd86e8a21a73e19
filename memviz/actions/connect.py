"""Connecting an agent: the entry in its settings that starts memviz, and Claude Code's hooks.

The entry is a command, so it works with the window closed and needs no token.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memviz.actions.connect_clients import (
    CLAUDE_CODE,
    GEMINI,
    Client,
    Launch,
    desktop_config,
    launch_for,
)
from memviz.actions.connect_file import SettingsFile
from memviz.actions.connect_formats import Keys
from memviz.actions.hook import FILE_TOOLS, Event
from memviz.actions.programs import check_installed
from memviz.disk import legible
from memviz.git import queries
from memviz.git.checkout import Checkout
from memviz.model.errors import Refusal
from memviz.model.text import fold, short_hash

_HOOKS_FILE = ".claude/settings.local.json"
_HOOK_SECONDS = 10
_HTTP_FIELDS = (
    *("type", "url", "httpUrl", "headers"),
    *("bearer_token_env_var", "http_headers", "env_http_headers"),
)
"""An entry that was made for the endpoint has these, and they would contradict a command."""


@dataclass(frozen=True, slots=True)
class Connection:
    """What connecting would change. Nothing is written until `save`."""

    client: Client
    launch: Launch
    files: tuple[SettingsFile, ...]
    tracked: tuple[SettingsFile, ...]
    """Those of `files` that git tracks."""
    obstacle: str | None
    """Why the client will not start memviz, though it has the entry."""

    @property
    def changes(self) -> list[SettingsFile]:
        return [file for file in self.files if file.changed]

    @property
    def scope(self) -> str:
        if not self.client.file:
            return f"{self.client.name} has one list for all repositories. This one gets an entry."
        return "The entry holds no secret, but its paths suit only this machine."

    @property
    def warnings(self) -> list[str]:
        """They hold both before and after `save`."""
        shared = [
            f"Git tracks {file.name}, and the paths that memviz needs in it suit only this "
            "machine. Leave them out of your commits."
            for file in self.tracked
        ]
        return [*shared, self.obstacle] if self.obstacle else shared

    def save(self) -> None:
        for file in self.files:
            file.save()


def plan_connection(checkout: Checkout, client: Client, *, hooks: bool = False) -> Connection:
    if hooks and client is not CLAUDE_CODE:
        raise Refusal(f"The hooks are for Claude Code, not {client.name}.")
    check_installed()
    launch = launch_for(checkout.root, "mcp")
    if legible(launch.shell_line) != launch.shell_line:
        raise Refusal(f"A path in “{legible(launch.shell_line)}” is not valid Unicode. Rename it.")
    if client.file:
        file, name = _in_repository(checkout, client.file), "memviz"
    else:
        file = SettingsFile(desktop_config(), str(desktop_config()))
        name = _name_among(file.table([client.section]), checkout.root)
    _put_server(file, client, name, launch)
    files = (file, _with_hooks(checkout)) if hooks else (file,)
    names = set(queries.tracked_files(checkout))
    inside = (one for one in files if one.path.is_relative_to(checkout.root))
    tracked = tuple(one for one in inside if checkout.relative(one.path) in names)
    obstacle = _shut_out_of_gemini(file, name) if client is GEMINI else None
    return Connection(client, launch, files, tracked, obstacle)


def _shut_out_of_gemini(file: SettingsFile, name: str) -> str | None:
    allowed, excluded = file.items(("mcp", "allowed")), file.items(("mcp", "excluded"))
    remedies = []
    if allowed and name not in allowed:
        remedies.append(f"add “{name}” to mcp.allowed")
    if name in excluded:
        remedies.append(f"take “{name}” out of mcp.excluded")
    if not remedies:
        return None
    return f"{GEMINI.name} will not start memviz until you {' and '.join(remedies)} in {file.name}."


def _in_repository(checkout: Checkout, name: str) -> SettingsFile:
    path = checkout.root / name
    target = Path(os.path.realpath(path))
    if target.is_relative_to(checkout.root):
        return SettingsFile(path, name)
    # The user's own link, into their dotfiles say, is followed. One that came with a clone is not.
    if {name, name.partition("/")[0]} & set(queries.tracked_files(checkout)):
        raise Refusal(
            f"{name} is a committed link that leads out of the repository, to {target}. "
            "Replace the link with what it points to."
        )
    return SettingsFile(path, f"{name} ({target})")


def _name_among(servers: dict[str, Any], root: Path) -> str:
    for name, server in servers.items():
        args = server.get("args") if isinstance(server, dict) else None
        if isinstance(args, list) and args[-3:] == ["-C", str(root), "mcp"]:
            return name
    name = "-".join(["memviz", *re.findall("[a-z0-9]+", fold(root.name))])[:24]
    return f"{name}-{short_hash(str(root))[:6]}" if name in servers else name


def _put_server(file: SettingsFile, client: Client, name: str, launch: Launch) -> None:
    keys = client.section, name
    wanted: dict[str, object] = {"type": "stdio"} if client.typed else {}
    wanted |= {"command": launch.command, "args": list(launch.args)}
    found = file.table(keys)
    if not found:
        file.put(keys, wanted | ({"env": dict(launch.env)} if launch.env else {}))
        return
    file.vouch_for([found.get(field) for field in wanted])
    # Field by field, so that the user's own additions stay.
    for field in _HTTP_FIELDS:
        if field in found and field not in wanted:
            file.remove(keys, field)
    for field, value in wanted.items():
        if found.get(field) != value:
            file.put((*keys, field), value)
    for variable, value in launch.env.items():
        present = file.table((*keys, "env")).get(variable)
        file.vouch_for(present)
        if present != value:
            file.put((*keys, "env", variable), value)


def _with_hooks(checkout: Checkout) -> SettingsFile:
    file = _in_repository(checkout, _HOOKS_FILE)
    for event in Event:
        command = launch_for(checkout.root, "hook", event).shell_line
        if place := _find_hook(file, event):
            file.vouch_for(file.table(place))
            if file.table(place)["command"] != command:
                file.put((*place, "command"), command)
        else:
            group = {"matcher": "|".join(FILE_TOOLS)} if event is Event.AFTER_TOOL else {}
            hook = {"type": "command", "command": command, "timeout": _HOOK_SECONDS}
            end = len(file.items(("hooks", event)))
            file.put(("hooks", event, end), {**group, "hooks": [hook]})
    return file


def _find_hook(file: SettingsFile, event: Event) -> Keys | None:
    """Ours, wherever memviz and the repository were when it was written."""
    for group in range(len(file.items(("hooks", event)))):
        keys = "hooks", event, group, "hooks"
        for index in range(len(file.items(keys))):
            command = str(file.table((*keys, index)).get("command"))
            if re.search(f"(?i)memviz.* hook {event}$", command):
                return (*keys, index)
    return None
