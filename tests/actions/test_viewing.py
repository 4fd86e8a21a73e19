"""A process that has run for long sees just what one that has only now started would."""

import errno
import os
import shutil
import sys
from datetime import timedelta
from random import Random

import pytest

from memviz.actions.context import context_for
from memviz.actions.links import add_link
from memviz.actions.memory import Memory
from memviz.actions.purge import purge_entries
from memviz.actions.settings import set_setting
from memviz.actions.writing import Draft, confirm_entries, correct_entry, store_entry
from memviz.model import times
from memviz.model.entry import Layer
from memviz.model.lifetimes import lifetime_for
from memviz.model.progress import Cancelled
from memviz.model.states import Freshness
from memviz.store.purging import Purges
from tests.repository import AGENT, Repository, edit

FILES = "app.py", "src/pay/cards.py", "src/pay/bank.py", "docs/guide.md"
SOURCES = *FILES, "src/pay", "src/**/*.py", "later/new.py"
SUBJECTS = "The upload timeout", "The retry limit", "The refund window"


class Clock:
    def __init__(self):
        self.now = times.now()

    def __call__(self):
        return self.now


class Shop:
    """Each public method changes something, in one process or another or by hand."""

    def __init__(self, repo, seed):
        self._repo, self._chance, self._clock = repo, Random(seed), Clock()
        self._memories = [Memory(repo.root, clock=self._clock) for _ in range(2)]
        repo.commit(dict.fromkeys(FILES, "LIMIT = 1\n"))

    def store(self, **fields):
        chance = self._chance
        draft = Draft(
            topic=chance.choice(["conventions", "recent-work"]),
            title=f"Fact {chance.randrange(12)}",
            content=self._claim(),
            sources=chance.sample(SOURCES, chance.randrange(3)),
            **fields,
        )
        store_entry(self._memory(), AGENT, draft)

    def note(self):
        self.store(lifetime=lifetime_for(Layer.CONTEXTUAL, 3600, self._clock()), importance=0.9)

    def correct(self):
        correct_entry(self._memory(), AGENT, self._entry().id, Draft(content=self._claim()))

    def confirm(self):
        confirm_entries(self._memory(), [self._entry().id])

    def dispute(self):
        if (one := self._entry().id) != (other := self._entry().id):
            add_link(self._memory(), AGENT, one, other, "contradicts")

    def serve(self):
        self._memory().store.note_access([self._entry().id])

    def purge(self):
        purge_entries(self._memory(), [self._entry().id])
        self.store()

    def configure(self):
        set_setting(self._memory(), "lifetime_days.default", str(self._chance.randrange(1, 9)))

    def wait(self):
        self._clock.now += timedelta(hours=self._chance.choice([2, 30, 200, -5]))

    def edit_entry(self):
        edit(self._repo.root / self._entry().file, " seconds", " whole seconds")

    def move_entry(self):
        path = self._repo.root / self._entry().file
        (folder := self._repo.root / ".memory/nodes/by hand").mkdir(parents=True, exist_ok=True)
        path.rename(folder / path.name)

    def edit_source(self):
        name = self._chance.choice([*FILES, "later/new.py", "src/pay/extra.py"])
        self._repo.write({name: f"LIMIT = {self._chance.randrange(3)}\n"})

    def remove_folder(self):
        shutil.rmtree(self._repo.root / self._chance.choice(["src", "later"]), ignore_errors=True)

    def commit(self):
        self._repo.commit()

    def _claim(self):
        return (
            f"{self._chance.choice(SUBJECTS)} is {self._chance.randrange(2, 4)} seconds (`LIMIT`)."
        )

    def _memory(self):
        return self._chance.choice(self._memories)

    def _entry(self):
        entries = self._memories[1].view().entries.values()
        lasting = [s for s in entries if not s.entry.lifetime and " seconds" in s.entry.content]
        return self._chance.choice(sorted(lasting, key=lambda s: (s.entry.topic, s.entry.text)))


def recalled(memory, view):
    found = context_for(memory, view, "Change the retry limit", ["src/pay/bank.py"]).entries
    return [(one.served.id, round(one.activation, 6), one.why) for one in found]


@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_an_old_process_and_a_new_one_agree(repo, seed):
    shop = Shop(repo, seed)
    steps = [step for name, step in vars(Shop).items() if not name.startswith("_")] * 2
    Random(seed).shuffle(steps)
    for step in [Shop.store] * 6 + steps:
        step(shop)
        old, new = shop._memories[0], Memory(repo.root, clock=shop._clock)
        seen, fresh = old.view(), new.view()
        assert seen == fresh, step.__name__
        assert seen.reviewable == fresh.reviewable
        assert recalled(old, seen) == recalled(new, fresh)


def settled(repo):
    """The second view sets its watches, and a file is too new to be trusted for a moment."""
    for path in (*repo.root.rglob("*.py"), *repo.root.rglob("*.md")):
        os.utime(path, ns=(10**18 + 1, 10**18 + 1))
    return [repo.memory.view() for _ in range(3)][-1]


def test_an_entry_that_stands_as_it_did_is_the_same_object(repo):
    repo.commit({"a.py": "A = 1\n", "b.py": "B = 1\n"})
    one, other = (repo.store(n, f"`{n.upper()}` is 1.", sources=[f"{n}.py"]) for n in "ab")
    before = settled(repo)
    repo.write({"a.py": "A = 2\n"})
    after = repo.memory.view()
    assert after.entries.differing(before.entries) == {one}
    assert after.entries[other].freshness is Freshness.FRESH


@pytest.mark.posix
@pytest.mark.parametrize("change", ["target", "link", "folder link", "folder moved"])
def test_a_change_is_seen_through_links_and_moved_folders(repo, change):
    repo.write({"real/deep/a.py": "LIMIT = 1\n", "other/deep/a.py": "LIMIT = 2\n"})
    (repo.root / "a.py").symlink_to("real/deep/a.py")
    (repo.root / "alias").symlink_to("real")
    repo.commit()
    source = {"folder link": "alias/deep/a.py", "folder moved": "real/deep/a.py"}.get(
        change, "a.py"
    )
    entry = repo.store("Limit", "`LIMIT` is 1.", sources=[source])
    assert settled(repo).entries[entry].freshness is Freshness.FRESH
    if change == "target":
        repo.write({"real/deep/a.py": "LIMIT = 2\n"})
    elif change == "folder moved":
        (repo.root / "real").rename(repo.root / "old")
        (repo.root / "other").rename(repo.root / "real")
    else:
        link, target = ("a.py", "other/deep/a.py") if change == "link" else ("alias", "other")
        (repo.root / link).unlink()
        (repo.root / link).symlink_to(target)
    assert repo.memory.view().entries[entry] == repo.get(entry)
    assert repo.get(entry).freshness is not Freshness.FRESH


def cancel(label, done, total):
    if label == "Checking sources":
        raise Cancelled


def test_a_cancelled_view_loses_no_change(repo):
    repo.commit({"a.py": "LIMIT = 1\n"})
    entry = repo.store("Limit", "`LIMIT` is 1.", sources=["a.py"])
    settled(repo)
    repo.write({"a.py": "LIMIT = 2\n"})
    with pytest.raises(Cancelled):
        repo.memory.view(cancel)
    assert repo.memory.view().entries[entry].freshness is Freshness.STALE


def test_a_note_ends_on_time_after_a_cancelled_view(repo):
    clock = Clock()
    repo.memory = Memory(repo.root, clock=clock)
    note = repo.store("Freeze", "No deploys.", lifetime=lifetime_for(Layer.CONTEXTUAL, 60, clock()))
    settled(repo)
    with pytest.raises(Cancelled):
        repo.memory.view(cancel)
    clock.now += timedelta(hours=1)
    assert note in repo.memory.view().trash


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has inotify")
def test_an_edit_is_seen_when_nothing_can_be_watched(repo, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("inotify_simple.INotify.add_watch", refuse)
    entry = repo.add("Port", "The port is 80.")
    edit(repo.root / settled(repo).entries[entry].file, "is 80", "is 443")
    assert repo.memory.view().entries[entry].entry.content == "The port is 443."


def test_an_edit_that_is_saved_while_a_purge_is_erased_is_seen(repo, tmp_path, monkeypatch):
    other = Repository(tmp_path / "other")
    kept, gone = other.add("Port", "The port is 80."), other.add("Other", "Something else.")
    repo.add("Own", "Own words.")
    repo.receive(other)
    file, erase = repo.root / settled(repo).entries[kept].file, Purges.erase

    def erase_and_save(self, **options):
        if erased := erase(self, **options):
            edit(file, "is 80", "is 443")
        return erased

    purge_entries(other.memory, [gone])
    repo.receive(other)
    monkeypatch.setattr(Purges, "erase", erase_and_save)
    repo.memory.view()
    assert repo.memory.view().entries[kept].entry.content == "The port is 443."


def test_a_source_that_is_back_only_during_a_view_counts_as_gone(repo):
    files, source = {"a.py": "LIMIT = 1\n"}, repo.root / "a.py"
    repo.commit(files)
    repo.add("Limit", "`LIMIT` is 1.", sources=["a.py"])
    source.unlink()
    settled(repo)
    repo.write(files)
    later = Repository(repo.root, git=False).add("Size", "It is tiny.", sources=["a.py"])
    source.unlink()

    def bring_back(label, done, total):
        if label == "Checking sources":
            repo.write(files)
            os.utime(source, ns=(10**18 + 1, 10**18 + 1))

    assert repo.memory.view(bring_back).entries[later].freshness is Freshness.FRESH
    source.unlink()
    assert repo.memory.view().entries[later].freshness is Freshness.BROKEN
