import json
import stat
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memviz.actions import programs
from memviz.actions.connect import plan_connection
from memviz.actions.connect_clients import CLIENTS, desktop_config, launch_for
from memviz.actions.connect_formats import Json
from memviz.model.errors import Refusal
from tests.credentials import BODY, TOKEN
from tests.repository import Repository, files_below

COMMENTED = """\
// Shared with the team
{
\t"servers": {
\t\t/* "old": {"command": "gone"}, */
\t\t"docs": {"url": "https://example.com/a//b", "note": "a \\" and a ,]"} // keep this
\t},
\t"inputs": [1, 2,],
}
"""


def connect(repo, client, **options):
    connection = plan_connection(repo.memory.checkout, CLIENTS[client], **options)
    connection.save()
    return connection


def is_within(small, large):
    rest = iter(large)
    return all(character in rest for character in small)


@pytest.mark.parametrize(
    ("client", "file", "section", "kind"),
    [
        ("claude-code", ".mcp.json", "mcpServers", "stdio"),
        ("cursor", ".cursor/mcp.json", "mcpServers", "stdio"),
        ("vscode", ".vscode/mcp.json", "servers", "stdio"),
        ("codex", ".codex/config.toml", "mcp_servers", None),
        ("gemini", ".gemini/settings.json", "mcpServers", None),
    ],
)
def test_each_client_gets_its_own_format_once(repo, home, client, file, section, kind):
    connect(repo, client)
    text = (repo.root / file).read_text(encoding="utf-8")
    server = (tomllib if client == "codex" else json).loads(text)[section]["memviz"]
    assert (server.get("type"), server["args"][-3:]) == (kind, ["-C", str(repo.root), "mcp"])
    assert server["env"] == {"MEMVIZ_HOME": str(home / "memviz")}
    assert connect(repo, client).changes == []
    assert not (repo.root / ".memory").exists()


def test_claude_desktop_gets_an_entry_for_each_repository(repo, tmp_path):
    namesake = Repository(tmp_path / "elsewhere" / repo.root.name)
    for repository in repo, namesake, repo, namesake:
        connect(repository, "claude-desktop")
    servers = json.loads(desktop_config().read_bytes())["mcpServers"]
    assert [s["args"][-2] for s in servers.values()] == [str(repo.root), str(namesake.root)]
    assert next(iter(servers)) == "memviz-shop-cafe"


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["plain", "bom"])
@pytest.mark.parametrize("end", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_comments_layout_and_encoding_are_kept(repo, mark, end):
    before = mark + COMMENTED.replace("\n", end)
    repo.write({".vscode/mcp.json": before})
    connect(repo, "vscode")
    after = (repo.root / ".vscode/mcp.json").read_bytes().decode()
    assert is_within(before, after)
    assert f'"}}, // keep this{end}\t\t"memviz": {{{end}\t\t\t"type"' in after
    assert after.count("\n") == after.count(end)


@pytest.mark.parametrize(
    "before",
    [
        "",
        "// nothing yet",
        "{}",
        '{"mcpServers":{"other":{"command":"other"}}}',
        '{"mcpServers": { // none\n}}',
        '{"mcpServers": {"other": {},}, "x": NaN}',
        '{"mcpServers": {"first": {}}, "mcpServers": {"second": {}}}',
    ],
)
def test_json_as_people_leave_it(repo, before):
    repo.write({".mcp.json": before})
    connect(repo, "claude-code")
    after = (repo.root / ".mcp.json").read_text(encoding="utf-8")
    assert is_within(before, after)
    assert "mcp" in Json.read(after)["mcpServers"]["memviz"]["args"]


@given(
    st.dictionaries(
        st.text(max_size=3),
        st.recursive(
            st.none() | st.integers() | st.text('/*",]}\\\n a'),
            lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=2), inner),
            max_leaves=6,
        ),
    ),
    st.sampled_from([None, 2, "\t"]),
)
def test_any_json_survives(values, indent):
    before = json.dumps(values, indent=indent)
    assert json.loads(Json.put(before, ["servers", "a"], 1)) == values | {"servers": {"a": 1}}


@pytest.mark.parametrize(
    "before",
    [
        '# Mine\r\nmodel = "x"  # fast\r\n',
        '[mcp_servers.docs]\ncommand = "docs"  # ours\n\n# Profiles\n[profiles.a]\nmodel = "x"',
        'mcp_servers = { docs = { command = "docs" } }\n',
        'mcp_servers.docs.command = "docs"\nmodel = "x"\n',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\nx = 1\n[mcp_servers.b]\ncommand = "b"\n',
    ],
)
def test_toml_as_people_leave_it(repo, before):
    repo.write({".codex/config.toml": before})
    connect(repo, "codex")
    after = (repo.root / ".codex/config.toml").read_bytes().decode()
    assert is_within(before, after)
    assert "mcp" in tomllib.loads(after)["mcp_servers"]["memviz"]["args"]


def test_an_entry_for_http_gives_way_to_the_command(repo):
    rest = '\n# Profiles\n[profiles.a]\nmodel = "x"\n'
    repo.write({".codex/config.toml": f'[mcp_servers.memviz]\nurl = "http://127.0.0.1:1"\n{rest}'})
    connect(repo, "codex")
    after = (repo.root / ".codex/config.toml").read_text(encoding="utf-8")
    assert set(tomllib.loads(after)["mcp_servers"]["memviz"]) == {"command", "args", "env"}
    assert "# Profiles" in after


@pytest.mark.parametrize(
    "fields",
    [
        '\n"type": "http", // ours\n"url": "u",\n"timeout": 5,\n"headers": {"A": "b"}\n',
        '"timeout": 5 /* ours */, "url": "u", "headers": {},',
    ],
)
def test_an_entry_for_http_keeps_its_comments_and_other_fields(repo, fields):
    repo.write({".mcp.json": '{"mcpServers": {"memviz": {' + fields + "}}}"})
    connect(repo, "claude-code")
    after = (repo.root / ".mcp.json").read_text(encoding="utf-8")
    server = Json.read(after)["mcpServers"]["memviz"]
    assert set(server) == {"type", "timeout", "command", "args", "env"}
    assert (server["type"], "ours" in after) == ("stdio", True)


def test_an_older_entry_is_updated_and_its_additions_kept(repo):
    old = '{"mcpServers": {"memviz": {\n"command": "x", // why\n"env": {"A":"1"}, "trust":true}}}'
    repo.write({".gemini/settings.json": old})
    launch = connect(repo, "gemini").launch
    text = (repo.root / ".gemini/settings.json").read_text(encoding="utf-8")
    assert "// why" in text
    assert Json.read(text)["mcpServers"]["memviz"] == {
        "command": launch.command,
        "args": list(launch.args),
        "env": {"A": "1", **launch.env},
        "trust": True,
    }


@pytest.mark.parametrize(
    ("file", "data", "cause"),
    [
        (".mcp.json", '{\n"a": 1\n"b": 2}', "not valid JSON.*line 3"),
        (".mcp.json", "[]", "It should be a set of named values"),
        (".mcp.json", '{"mcpServers": []}', "“mcpServers” should be"),
        (".mcp.json", "{}".encode("utf-16"), "not UTF-8"),
        (".mcp.json/file", "", "not an ordinary file"),
        (".claude/settings.local.json", '{"hooks": {"PostToolUse": {}}}', "should be a list"),
        (".codex/config.toml", "a = 1\n[oops", "not valid TOML"),
    ],
)
def test_a_broken_file_is_refused_and_nothing_is_touched(repo, file, data, cause):
    repo.write({file: data})
    before, codex = files_below(repo.root), "codex" in file
    with pytest.raises(Refusal, match=cause):
        connect(repo, "codex" if codex else "claude-code", hooks=not codex)
    assert files_below(repo.root) == before


def test_a_change_made_since_the_preview_is_not_overwritten(repo):
    connection = plan_connection(repo.memory.checkout, CLIENTS["claude-code"])
    repo.write({".mcp.json": "{}"})
    with pytest.raises(Refusal, match="Something else has changed it"):
        connection.save()


@pytest.mark.posix
def test_the_users_link_and_mode_are_kept_but_a_committed_link_is_not_followed(repo, home):
    target = home / "dotfiles.json"
    target.write_text("{}")
    target.chmod(0o660)
    (repo.root / ".mcp.json").symlink_to(target)
    connect(repo, "claude-code")
    assert (repo.root / ".mcp.json").is_symlink()
    assert ("memviz" in target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (True, 0o660)
    repo.commit()
    with pytest.raises(Refusal, match="leads out of the repository"):
        connect(repo, "claude-code")


def test_hooks_join_the_users_own_and_follow_a_move(repo, monkeypatch):
    own = {"matcher": "Edit", "hooks": [{"type": "command", "command": "make format"}]}
    file = ".claude/settings.local.json"
    repo.write({file: json.dumps({"hooks": {"PostToolUse": [own]}})})
    connect(repo, "claude-code", hooks=True)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "/new place/memviz")
    connect(repo, "claude-code", hooks=True)
    hooks = json.loads((repo.root / file).read_bytes())["hooks"]
    (start,), (kept, after_tool) = hooks["SessionStart"], hooks["PostToolUse"]
    assert (kept, "Read" in after_tool["matcher"]) == (own, True)
    assert all(" '/new place/memviz' -C " in g["hooks"][0]["command"] for g in (start, after_tool))


def test_with_no_script_installed_the_interpreter_is_named(repo, monkeypatch, tmp_path):
    monkeypatch.setattr(programs.sysconfig, "get_path", lambda _: str(tmp_path))
    launch = launch_for(repo.root, "mcp")
    assert (launch.command, *launch.args[:3]) == (sys.executable, "-P", "-m", "memviz")


OTHERS = {
    "env": {"GITHUB_TOKEN": TOKEN, "PIN": "private-1"},
    "headers": {"X-Key": 'a "private-2'},
    "args": ["--key", "private-3"],
    "url": "https://mcp.shop.test/private-4/sse",
}


@pytest.mark.parametrize(
    ("client", "before"),
    [
        ("cursor", json.dumps({"mcpServers": {"other": OTHERS}})),
        ("cursor", f'{{"mcpServers": {{\n"other": {json.dumps(OTHERS)}\n}}}}'),
        ("cursor", json.dumps({"mcpServers": {"memviz": OTHERS | {"args": []}}}, indent=2)),
        ("cursor", f'{{"mcpServers": {{/* 5" */ "a": {{"env": {{"A": "private"}}}}}}}} // {TOKEN}'),
        ("cursor", '{"mcpServers": {\n// "a": {"env": {"A": "private"}}\n}}'),
        ("codex", "[mcp_servers.a.env]\nA = 'private'  # it's \"private\"\n"),
        ("codex", '[mcp_servers.a.http_headers]\nA = """\nx\nprivate"""\n'),
    ],
    ids=["one line", "context", "own entry", "stray quote", "comment", "toml", "long string"],
)
def test_the_diff_shows_no_value_of_another_server(repo, client, before):
    repo.write({CLIENTS[client].file: before})
    connection = connect(repo, client)
    (file,) = connection.files
    shown = "\n".join(line.text for hunk in file.hunks for line in hunk.lines)
    command = json.dumps(connection.launch.command)[1:-1]
    assert ("private" in shown, BODY in shown, command in shown) == (False, False, True)
    saved = file.path.read_text(encoding="utf-8")
    assert ("private" in saved, "[hidden]" in saved) == (True, False)


def test_a_tracked_file_is_pointed_out_before_and_after(repo):
    repo.commit({".mcp.json": "{}"})
    for _ in range(2):
        (warning,) = connect(repo, "claude-code", hooks=True).warnings
        assert warning.startswith("Git tracks .mcp.json")
    assert connect(repo, "cursor").warnings == connect(repo, "claude-desktop").warnings == []


@pytest.mark.parametrize(
    ("lists", "remedy"),
    [
        ({"allowed": ["docs"]}, "add “memviz” to mcp.allowed"),
        ({"allowed": ["memviz"], "excluded": ["memviz"]}, "take “memviz” out of mcp.excluded"),
        ({"allowed": ["memviz"], "excluded": ["docs"]}, None),
        ({"allowed": []}, None),
    ],
)
def test_a_list_that_shuts_memviz_out_of_gemini_is_named(repo, lists, remedy):
    repo.write({".gemini/settings.json": json.dumps({"mcp": lists})})
    told = f"Gemini CLI will not start memviz until you {remedy} in .gemini/settings.json."
    assert connect(repo, "gemini").warnings == ([told] if remedy else [])
