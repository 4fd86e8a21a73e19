import json

import pytest

from tests.repository import AGENT


@pytest.fixture
def entry(repo):
    return repo.store("Name", "It is a shop.", sources=["README.md"], tags=["brand"])


def test_reading_an_empty_repository_creates_nothing(repo, run, ask):
    for command, words in (
        ("status", "No entries yet"),
        ("list", "No entries yet"),
        ("log", "No history yet"),
        ("validate", "Checked 0 entries"),
        ("doctor", "All is well"),
        ("recover", "nothing to recover"),
        ("config", "budget_mb = 2"),
    ):
        assert words in run(command).out
        assert isinstance(ask(command), dict)
    assert not (repo.root / ".memory").exists()


def test_init(repo, run, ask):
    assert "Git ignores it" in run("init").out
    assert ask("init", "--commit")["committed"] is ask("init")["committed"] is True
    assert repo.git("status", "--porcelain") == "?? .memory/"
    assert ask("init", "--no-commit")["committed"] is False
    assert repo.git("status", "--porcelain") == ""


def test_config(run, ask):
    assert run("config", "budget_mb", "0.5").out == "budget_mb = 0.5\n"
    assert ask("config", "budget_mb") == {"key": "budget_mb", "value": 0.5}
    assert ask("status")["storageBudget"] == "0.5MB"
    run("config", "name", "Zoë")
    run("add", "--topic", "t", "--title", "T", "Text.")
    assert ask("log")["revisions"][0]["actor"] == {"kind": "human", "name": "Zoë"}


def test_add_and_show(repo, ask):
    repo.write({"src/pay.py": ""})
    options = "--topic", "gotchas", "--title", "Café", "--tag", "pay", "--source", "pay.py:3"
    stored = ask("add", *options, "-", stdin="Déjà\r\nvu.\r\n".encode(), folder=repo.root / "src")
    assert stored["stored"] is True
    shown = ask("show", stored["id"])
    assert shown.pop("created").endswith("Z")
    assert shown == {
        "id": stored["id"],
        "topic": "gotchas",
        "conflictNote": None,
        "suggestedCorrection": None,
        "phrasings": [],
        "timesServed": 0,
        "title": "Café",
        "summary": "Déjà vu.",
        "content": "Déjà\nvu.",
        "confidence": 1.0,
        "trust": "user",
        "confirmed": True,
        "fresh": True,
        "freshness": "fresh",
        "stalenessNote": None,
        "conflicts": [],
        "sources": ["src/pay.py:3"],
        "tags": ["pay"],
        "links": [],
        "importance": 0.5,
        "kind": "knowledge",
        "layer": "persistent",
        "secondsLeft": None,
        "endsAt": None,
        "conversation": None,
        "pinned": False,
        "private": False,
        "locked": False,
        "attachments": [],
        "file": stored["file"],
        "lastAccessed": None,
        "deleted": False,
        "origin": None,
        "teamVerified": False,
        "agreement": None,
        "pointer": None,
    }


def test_add_warns_of_a_missing_source(run):
    done = run("add", "--topic", "t", "--title", "T", "--source", "typo.py", "Text.")
    assert done.out.startswith("Stored T")
    assert "typo.py does not exist" in done.err


def test_list_and_status(repo, run, ask, entry):
    other = repo.add("Money", "Cents.", "gotchas")
    assert [found["id"] for found in ask("list", "-shop")["entries"]] == [other]
    assert run("list", "tag:brand").out == f"conventions\n  {entry}  fresh    ○ Name\n"
    assert run("list", "nothing", "like", "it").out == "Nothing matches.\n"
    assert "2 entries: 2 fresh" in run("status").out
    assert ask("status")["byTopic"] == {"conventions": 1, "gotchas": 1}


def test_validate_show_and_confirm_a_stale_entry(repo, run, ask, entry):
    repo.commit({"README.md": "# Bank\n"}, "Rename the shop")
    assert "README.md has changed" in run("validate", code=1).out
    assert ask("validate", code=1)["counts"]["stale"] == 1
    assert "No entry has the topic" in run("validate", "gotchas", code=2).err
    repo.add("Money", "Cents.", "gotchas")
    assert ask("validate", "gotchas")["entries"] == []
    assert ask("show", entry[:9])["id"] == ask("show", "name")["id"] == entry
    assert "Usage: memviz show" in run("help", "show").out
    shown = run("show", entry).out
    assert all(part in shown for part in ("- # Shop", "+ # Bank", "Rename the shop"))
    assert ask("confirm", entry) == {"confirmed": [entry]}
    assert run("confirm", entry).out == f"Confirmed Name  {entry}\n"
    assert ask("validate")["entries"] == []


def test_correct_log_and_restore_a_revision(repo, run, ask, entry):
    assert ask("correct", entry, "It is a bank.")["corrected"] is True
    assert "Corrected Brand" in run("correct", entry, "Open.", "--append", "--title", "Brand").out
    revisions = ask("log", entry)["revisions"]
    assert [revision["content"] for revision in revisions] == [
        "It is a bank.\n\nOpen.",
        "It is a bank.",
        "It is a shop.",
    ]
    assert revisions[0]["parents"] == [revisions[1]["id"]]
    assert "+ It is a bank." in run("log", entry).out
    assert run("log", "-n", "1").out.endswith("Brand: Tester corrected it\n")
    assert ask("restore", entry, "--revision", revisions[2]["id"][:12]) == {"restored": [entry]}
    assert repo.content(entry) == "It is a shop."


def test_delete_and_restore(run, ask, entry):
    assert ask("delete", entry) == {"deleted": [entry]}
    assert (ask("list")["entries"], len(ask("list", "--deleted")["entries"])) == ([], 1)
    assert "in the trash" in run("show", entry).out
    assert "Restored Name" in run("restore", entry).out
    assert "Deleted Name" in run("delete", entry).out
    assert "deleted just now" in run("list", "--deleted").out


def test_show_tells_of_a_proposal(repo, run):
    entry = repo.add("Money", "Cents.")
    repo.correct(entry, "Floats.", actor=AGENT)
    assert "test-agent proposes a change" in run("show", entry).out


def test_a_problem_goes_to_standard_error_until_it_is_recovered(repo, run, ask, entry):
    file = repo.get(entry).file
    repo.write({file: "---\nx: [open\n---\nText."})
    done = run("list", "--json")
    assert len(json.loads(done.out)["entries"]) == 1
    assert file in done.err
    assert [problem["path"] for problem in ask("doctor", code=1)["problems"]] == [file]
    assert "memviz recover" in run("doctor", code=1).out
    assert f"Kept the damaged file as {file}.damaged" in run("recover").out
    assert ask("doctor") == {"problems": []}


def test_recover_can_agree_to_a_loss(repo, ask):
    ids = sorted(repo.store(title, "Text.") for title in "ABCDE")
    for path in list(repo.root.glob(".memory/nodes/*")):
        path.unlink()
    assert ask("recover", "--trash") == {"deleted": ids}
    repo.git("clean", "-fdxq")
    assert ask("recover", "--forget")["setAside"].endswith("set-aside")
    assert ask("doctor") == {"problems": []}


def test_entry_text_cannot_drive_the_terminal(repo, run):
    entry = repo.store("A\x1b]0;x\x07", "B\x1b]0;x\x07")
    for arguments in ["list"], ["show", entry], ["log"], ["log", entry], ["confirm", entry]:
        assert not {"\x1b", "\x07"} & set(run(*arguments).out)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "nothing"], "no entry with the id “nothing”"),
        (["log", "caf\udce9"], "no entry"),
        (["confirm", "nothing"], "no entry"),
        (["delete"], "Missing argument"),
        (["restore", "a", "b", "--revision", "c"], "single id"),
        (["add", "--topic", "t", "--title", "T", ""], "content is empty"),
        (["add", "--topic", "t", "--title", "T", "-"], "64 KB"),
        (["add", "--topic", "t", "--title", "T", "--source", "../x", "Text."], "outside"),
        (["config", "colour"], "no setting “colour”"),
        (["config", "budget_mb", "nan"], "should be a number"),
        (["config", "name", "caf\udce9"], "not valid Unicode"),
        (["recover", "--trash", "--forget"], "one at a time"),
        (["stauts"], "No such command"),
    ],
)
def test_a_refusal_exits_2_with_its_cause(run, entry, arguments, cause):
    done = run(*arguments, code=2, stdin=b"x" * 300_000)
    assert (done.out, cause in done.err) == ("", True)


def test_a_missing_folder_is_named(run, tmp_path):
    assert "nowhere does not exist" in run("status", folder=tmp_path / "nowhere", code=2).err


def test_config_does_not_pass_off_defaults_as_the_settings(repo, run):
    repo.write({".memory/config.toml": "format = 1\nbudget_mb = 5\nbroken"})
    assert "not valid TOML" in run("config", "budget_mb", code=2).err
