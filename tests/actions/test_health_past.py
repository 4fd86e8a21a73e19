"""Working out earlier days from the store's history and git's."""

import pytest

from memviz.actions.health.past import replay
from memviz.actions.memory import Memory
from memviz.actions.purge import purge_entries
from memviz.model.states import Freshness
from tests.diary import CLIENT, Diary, client, day, live_a_month
from tests.privacy import TITLE, leaks
from tests.repository import Repository


@pytest.fixture
def diary(repo, monkeypatch):
    return Diary(repo, monkeypatch)


def past_of(repo):
    memory = Memory(repo.root)
    return replay(memory, memory.view())


def standing(entries):
    return {
        s.entry.title: (s.entry.content, s.entry.links, s.freshness, s.standing)
        for s in entries.values()
    }


def assert_as_it_was(diary):
    past = past_of(diary.repo)
    for then, entries in diary.seen.items():
        assert standing(past.on(then)) == standing(entries), then
    return past


def test_each_day_is_as_the_memory_showed_it_then(diary):
    ids = live_a_month(diary)
    past = assert_as_it_was(diary)
    assert {s.freshness for entries in diary.seen.values() for s in entries.values()} == {
        *Freshness
    }
    counts = {one.day: (one.doubted, one.total) for one in past.days}
    assert list(counts) == [day(ago) for ago in range(29, -1, -1)]
    wanted = {29: (0, 4), 23: (0, 4), 22: (1, 4), 20: (2, 4), 15: (1, 4), 10: (2, 5), 0: (3, 4)}
    assert {ago: counts[day(ago)] for ago in wanted} == wanted
    assert past.doubted_on(day(10)).entries == (ids["Tax"], ids["Sprint"])
    links = [past.edges_among(past.on(day(ago)), ()) for ago in (16, 15, 5)]
    assert [[(e.source, e.target) for e in edges] for edges in links] == [
        [],
        [(ids["Retries"], ids["Cache"])],
        [],
    ]


def test_renames_reverts_folders_and_merges_are_followed(diary, repo):
    diary.turn_to(20)
    repo.commit({**client(3), "jobs/nightly.py": "HOUR = 2\n"})
    diary.turn_to(19)
    repo.store("Retries", "`MAX_RETRIES` is 3.", sources=[CLIENT])
    repo.store("Jobs", "The nightly `HOUR` is 2.", sources=["jobs"])
    diary.turn_to(16)
    repo.commit(client(4))
    diary.turn_to(14)
    repo.commit(client(3))
    diary.turn_to(12)
    repo.git("checkout", "-qb", "later")
    repo.commit({"jobs/nightly.py": "HOUR = 4\n"})
    repo.git("checkout", "-q", "main")
    diary.turn_to(9)
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", "later")
    diary.turn_to(6)
    repo.git("mv", CLIENT, "payments/gateway.py")
    repo.commit()
    diary.turn_to(0)
    past = assert_as_it_was(diary)
    assert [len(past.doubted_on(day(ago))) for ago in (19, 16, 14, 12, 9, 6)] == [0, 1, 0, 0, 1, 1]


def test_a_purged_entry_is_on_no_day_and_private_words_reach_no_file(diary, repo):
    diary.turn_to(9)
    repo.commit(client(3))
    gone = repo.add("Mistake", "Should never have been said.")
    private = repo.add(TITLE, "`MAX_RETRIES` is 3 for wombats.", sources=[CLIENT], private=True)
    diary.turn_to(4)
    repo.commit(client(5))
    diary.turn_to(0)
    purge_entries(repo.memory, [gone])
    past = past_of(repo)
    assert list(past.lives) == [private]
    assert [len(past.doubted_on(day(ago))) for ago in (5, 4)] == [0, 1]
    assert leaks(repo, "quetzal", "wombat") == []


def test_a_shallow_clone_says_what_it_cannot_show(diary, repo, tmp_path):
    live_a_month(diary)
    repo.git("add", "-f", ".memory/history", ".memory/nodes", ".memory/config.toml")
    repo.commit()
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "clone"))
    past = past_of(Repository(tmp_path / "clone", git=False))
    assert "shallow" in past.caveat
    assert past.days[-1].doubted == 2  # Sprint is personal, and stays behind.


def test_without_git_or_entries_there_is_still_today(tmp_path):
    past = past_of(Repository(tmp_path / "plain", git=False))
    assert [(one.day, one.total, one.share) for one in past.days] == [(day(0), 0, 0)]
    assert "not a git repository" in past.caveat
