"""Small packs are joined, and everything that reads history sees what it saw before."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from memviz.actions.backing_up import back_up
from memviz.actions.daily import run_daily
from memviz.actions.purge import purge_entries
from memviz.actions.restoring import restore_backup
from memviz.actions.settings import set_setting
from memviz.actions.upkeep import examine, init_store, recover, repack
from memviz.model.errors import Refusal, Remedy
from memviz.store import repacking
from memviz.store.packs import list_packs, read_pack
from tests.repository import Repository, files_below
from tests.revisions import deliver, revision
from tests.store.test_crashes import crashed_copies, summary
from tests.team import sync


@pytest.fixture
def ids(repo):
    """Four shared packs and two personal ones."""
    ids = [repo.store(f"Bay {name}", f"{name} floods.") for name in "ABC"]
    repo.correct(ids[0], "A is dry.")
    return [*ids, repo.store("Tabs", "I like tabs.", "user"), repo.add("Tea", "Green.", "user")]


def shared(repo):
    return sorted(repo.root.glob(".memory/history/*/*.jsonl"))


def personal(repo):
    return sorted(repo.root.glob(".memory/personal/history/*/*.jsonl"))


def lines(packs):
    return sorted(line for pack in packs for line in pack.read_bytes().splitlines())


def records(repo):
    return dict(repo.memory.store.read().records)


def mirror_agrees(repo):
    layout = repo.memory.store.layout()
    return list_packs(layout.mirror).keys() == list_packs(layout.root).keys()


def test_each_history_becomes_one_pack_of_the_same_lines(repo, ids):
    deliver(repo, revision(None, kind="from the future", extra={"é": 1.5}))
    safe = repo.add("Safe", "Behind the picture.", private=True)
    before = lines(shared(repo)), lines(personal(repo)), records(repo)
    files = files_below(repo.root / ".memory/nodes")
    assert repack(repo.memory) == 6
    assert (len(shared(repo)), len(personal(repo))) == (1, 1)
    assert (lines(shared(repo)), lines(personal(repo)), records(repo)) == before
    assert files_below(repo.root / ".memory/nodes") == files
    assert mirror_agrees(repo)
    assert repack(repo.memory) == 0
    repo.drop_index()
    assert records(repo) == before[2]
    assert repo.content(safe) == "Behind the picture."
    assert examine(repo.memory) == []


def test_it_needs_no_git_and_creates_no_store(tmp_path):
    folder = Repository(tmp_path / "plain", git=False)
    assert repack(folder.memory) == 0
    assert list(folder.root.iterdir()) == []
    ids = folder.store("A", "First."), folder.store("B", "Second.")
    assert repack(folder.memory) == 1
    assert set(folder.view().entries) == set(ids)


def test_a_joined_pack_has_a_limit_and_a_large_one_is_not_written_again(repo, monkeypatch):
    for number in range(9):
        repo.store(f"Bay {number}", "It floods.")
    before = lines(shared(repo))
    limit = 4 * max(pack.stat().st_size for pack in shared(repo))
    monkeypatch.setattr(repacking, "JOINED_BYTES", limit)
    repack(repo.memory)
    assert sorted(len(read_pack(pack).revisions) for pack in shared(repo)) == [1, 4, 4]
    assert lines(shared(repo)) == before
    assert repack(repo.memory) == 0


def test_a_crash_at_any_step_loses_nothing_and_the_next_run_finishes(repo, tmp_path):
    for topic in "gotchas", "user":
        repo.store("A", "First.", topic)
        repo.store("B", "Second.", topic)
    before = summary(repo)
    for twin in crashed_copies(repo, tmp_path, lambda twin: repack(twin.memory)):
        assert summary(twin)[:2] == before[:2]
        repack(twin.memory)
        assert summary(twin) == before
        assert len(twin.packs()) == 2
        assert mirror_agrees(twin)


def test_the_mirror_alone_brings_everything_back(repo, ids):
    before = summary(repo)
    repack(repo.memory)
    repo.git("clean", "-fdxq")
    assert recover(repo.memory).packs == 2
    assert summary(repo) == before


def test_damage_that_nobody_has_noticed_keeps_its_good_copy(repo, ids):
    (pack,) = (one for one in shared(repo) if b"B floods" in one.read_bytes())
    groups = repacking.groups_to_join(repo.memory.store.layout(), committed=False)
    damaged = pack.read_bytes().replace(b"B floods", b"B floats")

    def damage_and_join(visit):
        pack.write_bytes(damaged)
        return sum(repacking.join(visit, group) for group in groups)

    assert repo.memory.store.visit(damage_and_join) == 3
    assert repack(repo.memory) == 0
    assert pack.read_bytes() == damaged
    assert [problem.remedy for problem in repo.view().problems] == [Remedy.REPAIR]
    assert repo.content(ids[1]) == "B floods."


def test_what_went_missing_is_still_offered(repo, ids):
    (pack,) = (one for one in shared(repo) if b"B floods" in one.read_bytes())
    file = repo.file(ids[1])
    pack.unlink()
    file.unlink()
    repack(repo.memory)
    assert [problem.remedy for problem in repo.view().problems] == [Remedy.RECOVER]
    recover(repo.memory)
    assert repo.content(ids[1]) == "B floods."


def test_nothing_changes_while_the_mirror_cannot_be_written(repo, ids):
    history = repo.memory.store.layout().mirror / "personal/history"
    shutil.rmtree(history)
    history.write_text("In the way.")
    packs = repo.packs()
    with pytest.raises(Refusal, match="Cannot write"):
        repack(repo.memory)
    assert repo.packs() == packs


@pytest.mark.posix
def test_no_pack_is_written_behind_a_link(repo):
    first = revision("First.")
    deliver(repo, first)
    deliver(repo, revision("Second.", first))
    repo.view()
    packs, elsewhere = repo.packs(), repo.root / ".memory/local/elsewhere"
    elsewhere.mkdir()
    for folder in (repo.root / f".memory/history/{n:02x}" for n in range(256)):
        if not folder.exists():
            os.symlink(elsewhere, folder)
    assert repack(repo.memory) == 0
    assert repo.packs() == packs


def test_what_git_holds_or_will_hold_keeps_its_name(repo, ids):
    init_store(repo.memory, committed=True)
    packs = shared(repo)
    assert repack(repo.memory) == 1
    assert (shared(repo), len(personal(repo))) == (packs, 1)
    repo.commit()
    init_store(repo.memory, committed=False)
    repo.store("D", "Fourth.")
    repo.store("E", "Fifth.")
    assert repack(repo.memory) == 1
    assert set(packs) < set(shared(repo))
    assert repo.view().problems == ()


def test_a_purge_reaches_into_joined_packs(repo, ids):
    repack(repo.memory)
    purge_entries(repo.memory, [ids[1]])
    assert not any(b"B floods" in data for data in files_below(repo.root).values())
    assert set(repo.view().entries) == set(ids) - {ids[1]}
    assert repo.view().problems == ()


def test_an_earlier_backup_holds_nothing_that_the_store_lacks(repo, ids):
    backup = back_up(repo.memory).backup.path
    repack(repo.memory)
    packs = repo.packs()
    assert restore_backup(repo.memory, backup).restored[0].revisions == 0
    assert repo.packs() == packs


def test_teammates_exchange_only_what_is_new(hub):
    one, other = hub.team("one", "other")
    one.store("A", "First.")
    one.store("B", "Second.")
    sync(one, other)
    published = hub.files()
    assert repack(one.memory) == 1
    sync(one, other)
    assert hub.files() == published
    one.store("C", "Third.")
    assert repack(one.memory) == 1
    sync(one, other)
    assert one.state() == other.state()
    assert len(other.view().entries) == 3


def test_others_go_on_writing_and_repacking(repo, ids):
    def write_and_repack(name):
        other = Repository(repo.root, git=False)
        for number in range(4):
            yield other.store(f"{name} {number}", "It floods.")
            repack(other.memory)

    with ThreadPoolExecutor() as pool:
        written = [i for some in pool.map(list, map(write_and_repack, "XYZ")) for i in some]
    view = repo.memory.view()
    assert (set(view.entries), view.problems) == ({*ids, *written}, ())
    assert mirror_agrees(repo)


@pytest.mark.parametrize("backups", ["0", "7"])
def test_it_happens_unasked_once_packs_have_piled_up(repo, ids, monkeypatch, backups):
    set_setting(repo.memory, "backups", backups)
    monkeypatch.setattr(repacking, "PILE", 5)
    run_daily(repo.memory)
    assert len(shared(repo)) == 4
    repo.store("D", "Fourth.")
    run_daily(repo.memory)
    assert (len(shared(repo)), len(personal(repo))) == (1, 2)
