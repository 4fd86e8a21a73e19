"""The figures of `memviz health`, which are also the Health page's."""

import pytest

from memviz.actions.budget import Usage
from memviz.actions.health.figure import percent
from memviz.actions.links import add_link
from memviz.actions.usage import note_read
from tests import records
from tests.diary import CLIENT, Diary, client, day, live_a_month
from tests.privacy import TEXT, TITLE, key_file
from tests.repository import Repository


def serve(repo, *ids, tool="memory_query"):
    note_read(repo.memory, "bot", tool, [repo.get(entry) for entry in ids])


def test_the_figures_of_a_month(repo, run, ask, monkeypatch):
    ids = live_a_month(Diary(repo, monkeypatch))
    add_link(repo.memory, repo.memory.person(), ids["Dates"], ids["Sprint"], "related_to")
    serve(repo, ids["Retries"], ids["Dates"])
    serve(repo, ids["Retries"])
    report = ask("health", "--past")
    assert (report["grade"], report["entries"], report["sound"]) == ("no", 4, 1)
    assert report["doubted"] == [ids["Tax"], ids["Retries"], ids["Sprint"]]
    assert list(report["topics"]) == ["payments", "recent-work", "conventions"]
    payments = report["topics"]["payments"]
    assert {state: n for state, n in payments["freshness"].items() if n} == {
        "stale": 1,
        "broken": 1,
    }
    assert payments["trust"]["unconfirmed"] == 1
    assert report["served"] == {
        "since": str(day(0)),
        "times": 3,
        "timesInDoubt": 2,
        "inDoubt": [ids["Retries"]],
    }
    assert report["mostUsed"] == [
        {"id": ids["Retries"], "times": 2},
        {"id": ids["Dates"], "times": 1},
    ]
    assert (report["neverUsed"], report["orphans"], report["groups"]) == (2, 2, [2])
    texts = [served.entry.text for served in repo.view().entries.values()]
    assert report["budget"]["bytes"] == sum(len(title + content) for title, content in texts)
    assert [one["stale"] for one in report["past"]["days"][8:10]] == [0, 1]
    lines = run("health", "--past").out
    assert "Not as it is: 75% of it needs a look" in lines
    assert f"{day(0)}   75% in doubt, 3 of 4" in lines


def test_the_answer_follows_the_entries(repo, run, ask):
    assert run("health").out == "There is nothing to judge yet\nThe memory has no entries.\n"
    assert not (repo.root / ".memory").exists()
    repo.commit(client(3))
    repo.store("Cache", "Keys ignore case.")
    assert ask("health")["grade"] == "unknown"
    repo.store("Retries", "`MAX_RETRIES` is 3.", sources=[CLIENT])
    for title in "Dates", "Money", "Names":
        repo.add(title, f"See {title}.")
    assert ask("health")["grade"] == "yes"
    repo.write(client(5))
    assert ask("health")["headline"] == "Mostly: 1 entry needs a look"


def test_entries_both_in_doubt_and_disputed_are_counted_once(repo, ask):
    repo.commit(client(3))
    stale = repo.store("Retries", "`MAX_RETRIES` is 3.", sources=[CLIENT])
    other = repo.add("Patience", "We never give up.")
    add_link(repo.memory, repo.memory.person(), other, stale, "contradicts")
    repo.write(client(5))
    assert ask("health")["reason"].endswith("2 are disputed, of which 1 is also in doubt.")


def test_a_busy_folder_is_named_until_an_entry_cites_it(repo, ask):
    for n in range(3):
        files = "src/api/routes.py", "src/jobs/deep/nightly.py", *["src/quiet/one.py"] * (n < 2)
        repo.commit(dict.fromkeys(files, f"N = {n}\n"))
    repo.store("Routes", "Routes are here.", sources=["src/api/routes.py"])
    assert ask("health")["blindSpots"] == [{"folder": "src/jobs", "commits": 3}]
    repo.store("Jobs", "Jobs are here.", sources=["src/jobs/deep/*.py"])
    assert ask("health")["blindSpots"] == []


def test_sync_runs_are_counted(repo, ask):
    repo.commit(records.RECORDS)
    records.sync(repo)
    report = ask("health")["syncs"]
    assert (report["total"], report["failed"], report["latest"][0]["result"]) == (1, 0, "3 added")


def test_a_folder_without_git_says_what_is_unknown(tmp_path, run, ask):
    plain = Repository(tmp_path / "plain", git=False)
    plain.add("Dates", "Dates are stored in UTC.")
    assert ask("health", folder=plain.root)["unknown"] == ["This folder is not a git repository."]
    assert "Blind spots Not known. This folder is not" in run("health", folder=plain.root).out


def test_a_private_entry_is_counted_and_never_quoted(repo, run, ask):
    serve(repo, repo.add(TITLE, TEXT, "numbat", private=True))
    printed = run("health", "--past").out + run("health", "--past", "--json").out
    assert "A private entry (1)" in printed
    assert not [word for word in ("quetzal", "wombat", "numbat") if word in printed.lower()]
    key_file().unlink()
    report = ask("health", "--past")
    assert (report["entries"], report["locked"], report["mostUsed"]) == (0, 1, [])
    assert (report["orphans"], report["reason"]) == (0, "Every entry is locked.")


def test_a_link_to_a_locked_entry_joins_nothing(repo, ask):
    private, own = repo.add(TITLE, TEXT, private=True), repo.add("Mine", "Tabs.", "user")
    add_link(repo.memory, repo.memory.person(), own, private, "related_to")
    key_file().unlink()
    assert ask("health")["orphans"] == 1


@pytest.mark.parametrize(
    ("part", "whole", "text"),
    [(0, 0, "0%"), (1, 1000, "under 1%"), (999, 1000, "over 99%"), (5, 5, "100%")],
)
def test_rounding_never_hides_an_entry(part, whole, text):
    assert percent(part, whole) == text


def test_a_large_budget_is_written_out():
    assert str(Usage(0, 1000 * 2**20)) == "0% of its 1,000 MB budget"
