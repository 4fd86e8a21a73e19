"""`memviz access`, and which of several rules holds."""

import pytest

from memviz.store.access import AccessFile
from tests.repository import AGENT


def test_rules_are_set_replaced_listed_and_removed(run, ask, repo):
    assert "There are no rules" in run("access", "list").out
    assert "No agent has called as “Bot”" in run("access", "set", "Bot", "read").err
    run("access", "set", "bot", "none", "modules/*")
    assert run("access", "set", "BOT", "propose", "Modules/").out == (
        "Bot may propose changes to Modules.\n"
    )
    assert ask("access", "list")["rules"] == [
        {"agent": "Bot", "topic": "*", "level": "read"},
        {"agent": "Bot", "topic": "Modules", "level": "propose"},
    ]
    assert len(ask("access", "remove", "bot", "modules")["removed"]) == 1
    assert "Bot\n  read     *\n" in run("access", "list").out
    run("access", "remove", "bot")
    assert "has no rule" in run("access", "remove", "bot", code=2).err
    assert not (repo.root / ".memory").exists()


@pytest.mark.parametrize(
    ("rules", "level"),
    [
        ([], "write"),
        (["other none", "me none modules/pay", "me none modules/payments/cards"], "write"),
        (["me none", "me read modules", "me propose modules/payments"], "propose"),
        (["* none modules", "me write modules"], "write"),
        (["* none", "me read modules"], "read"),
        (["* none modules", "me write"], "none"),
        (["* write modules", "me read"], "read"),
    ],
)
def test_which_rule_holds(run, repo, rules, level):
    for rule in rules:
        run("access", "set", *rule.replace("me ", f"{AGENT.name} ").split())
    assert repo.memory.grant_for(AGENT).level("Modules/payments") == level


def test_a_token_is_shown_once_and_can_be_rotated_and_revoked(run, ask):
    first = run("access", "token", "bot").out.strip()
    assert "--rotate" in run("access", "token", "Bot", code=2).err
    assert ask("access", "token", "bot", "--rotate")["token"] not in (first, None)
    assert ask("access", "list")["agents"] == [{"name": "bot", "hasToken": True, "calls": 0}]
    run("access", "token", "bot", "--revoke")
    assert "has no token" in run("access", "token", "bot", "--revoke", code=2).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["set", " ", "read"], "1 to 60"),
        (["set", "x" * 61, "read"], "1 to 60"),
        (["set", "claude*", "read"], "pattern"),
        (["set", "bot", "read", "mod*"], "pattern"),
        (["set", "bot", "read", "a//b"], "not a topic"),
        (["set", "bot", "read", ""], "topic"),
        (["set", "bot", "admin"], "not one of"),
        (["token", "*"], "for one agent"),
        (["token", "bot", "--rotate", "--revoke"], "not both"),
    ],
)
def test_bad_input_names_its_cause(run, arguments, cause):
    assert cause in run("access", *arguments, code=2).err


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"rule": [], "tokens": {}}',
        '{"rules": [{"agent": "a", "topic": "*", "level": "all"}], "tokens": {}}',
        '{"rules": [{"agent": "a", "level": "none"}], "tokens": {}}',
        '{"rules": [], "tokens": {"a": "é"}}',
    ],
)
def test_a_damaged_file_is_named_and_never_overwritten(run, repo, text):
    run("access", "set", "bot", "none")
    path = AccessFile(repo.memory.checkout).path
    path.write_text(text, encoding="utf-8")
    for arguments in ["list"], ["set", "bot", "read"], ["token", "bot"]:
        assert f"Fix or delete {path}" in run("access", *arguments, code=2).err
    assert path.read_text(encoding="utf-8") == text
