"""The daily backup, its retention, and the trash's."""

import threading
import time
from dataclasses import replace
from datetime import timedelta

import pytest

from memviz.actions import daily
from memviz.actions.backing_up import back_up, list_backups
from memviz.actions.daily import run_daily
from memviz.actions.memory import Memory
from memviz.actions.purge import purge_entries
from memviz.actions.settings import set_setting
from memviz.actions.trash import delete_entries, restore_entries
from memviz.actions.trash_retention import retention
from memviz.actions.upkeep import init_store
from memviz.model import times
from memviz.model.entry import Layer, Lifetime
from memviz.model.revision import Action
from memviz.store import store
from tests.backups import backed_up_bytes, lose_store
from tests.credentials import holders


def on_day(repo, day):
    return Memory(repo.root, clock=lambda: times.now() + timedelta(days=day))


def run(repo, *days):
    return [entry for day in days for entry in run_daily(on_day(repo, day))]


def busy(repo, days):
    for day in days:
        repo.store(f"Day {day}", f"Text {day}.")
        run(repo, day)


def kept(repo):
    return [(one.entries, one.daily) for one in list_backups(repo.memory)]


@pytest.fixture
def trashed(repo):
    entry = repo.add("Money", "Amounts are cents.")
    repo.delete(entry)
    set_setting(repo.memory, "trash_days", "30")
    return entry


def test_it_creates_no_store(repo):
    run(repo, 0)
    assert not (repo.root / ".memory").exists()
    assert not repo.memory.store.layout().backups.exists()


def test_it_backs_up_once_a_day_and_only_after_a_change(repo):
    busy(repo, [0, 0.5])
    assert kept(repo) == [(1, True)]
    run(repo, 1, 2, 3)
    assert kept(repo) == [(2, True), (1, True)]


def while_compressing(repo, work):
    """Run the day's work, and `work` once in the middle of it. Returns what that returned."""
    results = []

    def progress(label, done, total):
        if label == "Backing up" and not results:
            results.append(work())

    run_daily(on_day(repo, 0), progress)
    return results[0]


def test_others_write_while_it_compresses_and_leave_the_backup_to_it(repo, monkeypatch):
    monkeypatch.setattr(store, "LOCK_PATIENCE", 0)
    repo.store("A", "First.")

    def write_and_look():
        repo.store("B", "Second.")
        run(repo, 0)
        return kept(repo)

    assert while_compressing(repo, write_and_look) == []
    assert kept(repo) == [(1, True)]


def test_what_is_purged_while_it_compresses_is_not_backed_up(repo):
    repo.store("A", "First.")
    entry = repo.store("B", "Walrus.")
    while_compressing(repo, lambda: purge_entries(repo.memory, [entry]))
    assert kept(repo) == [(1, True)]
    assert b"Walrus" not in backed_up_bytes(repo)


def test_a_backup_that_a_person_made_meanwhile_is_not_made_twice(repo):
    repo.store("A", "First.")
    while_compressing(repo, lambda: back_up(repo.memory))
    assert kept(repo) == [(1, False)]


def test_it_can_be_switched_off(repo):
    set_setting(repo.memory, "backups", "0")
    busy(repo, [0])
    assert kept(repo) == []


def test_retention_spares_a_backup_that_a_person_asked_for(repo):
    set_setting(repo.memory, "backups", "2")
    busy(repo, [0])
    assert not back_up(repo.memory).written
    busy(repo, range(1, 5))
    assert kept(repo) == [(5, True), (4, True), (1, False)]


def test_an_emptied_store_does_not_rotate_the_good_backups_away(repo):
    set_setting(repo.memory, "backups", "1")
    busy(repo, range(5))
    lose_store(repo)
    init_store(repo.memory)
    run(repo, 5)
    busy(repo, range(6, 9))
    assert kept(repo) == [(3, True), (5, True)]


def test_a_clock_that_was_ahead_neither_stops_nor_outranks_later_backups(repo):
    set_setting(repo.memory, "backups", "1")
    busy(repo, [900, 0, 1])
    assert kept(repo) == [(3, True)]


def test_the_trash_is_kept_for_ever_by_default(repo):
    repo.delete(repo.store("Old", "Text."))
    assert (run(repo, 900, 901, 902), retention(repo.memory)) == ([], None)


def test_old_trash_is_erased_everywhere(repo, trashed):
    live = repo.store("Live", "Text.")
    assert run(repo, 0, 28, 29, 31) == []
    assert run(repo, 32) == [trashed]
    assert (set(repo.view().entries), repo.view().trash) == ({live}, {})
    assert holders(repo, "Amounts are cents") == []
    assert b"Amounts are cents" not in backed_up_bytes(repo)


def test_a_clock_that_jumps_ahead_for_a_while_erases_nothing(repo, trashed):
    assert run(repo, 900, 900.5, 0, 900) == []


def test_a_clock_that_was_behind_at_the_deletion_erases_nothing_early(repo, trashed):
    restore_entries(repo.memory, [trashed])
    delete_entries(on_day(repo, -900), repo.memory.person(), [trashed])
    assert run(repo, 0, 1, 2) == []


def test_what_is_restored_in_time_is_spared(repo, trashed):
    run(repo, 31)
    restore_entries(repo.memory, [trashed])
    assert run(repo, 32, 33) == []


def test_a_contextual_entry_counts_from_its_end(repo, trashed):
    entry = repo.get(repo.store("Note", "Text.", "user")).entry
    lifetime = Lifetime(Layer.CONTEXTUAL, times.now() + timedelta(days=50))
    repo.memory.store.write(
        repo.memory.person(),
        lambda batch: batch.put(replace(entry, lifetime=lifetime), Action.STORE),
    )
    assert run(repo, 40, 41, 78, 79) == [trashed]
    assert run(repo, 81, 82) == [entry.id]


def test_a_committed_store_loses_only_personal_trash(repo, trashed):
    init_store(repo.memory, committed=True)
    repo.delete(mine := repo.store("Mine", "Text.", "user"))
    assert run(repo, 31, 32, 33) == [mine]
    assert "only to personal entries" in retention(repo.memory)


def test_one_members_retention_destroys_nothing_of_the_teams(hub):
    one, other = hub.team("one", "other")
    one.delete(shared := one.add("Money", "Amounts are cents."))
    one.delete(mine := one.store("Mine", "Text.", "user"))
    set_setting(one.memory, "trash_days", "30")
    erased = []
    for day in 31, 32, 33:
        one.skew = timedelta(days=day)
        erased += run_daily(one.memory)
    one.sync(), other.sync()
    assert (erased, set(other.view().trash)) == ([mine], {shared})


def test_a_server_loads_the_memory_before_it_is_asked(repo, monkeypatch):
    repo.add("Money", "Amounts are cents.")
    compared = repo.memory.store.layout().local / "clashes.sqlite"
    assert not compared.exists()
    monkeypatch.setattr(daily, "FIRST_LOOK", 0)
    deadline = time.monotonic() + 30
    with daily.running_daily(Memory(repo.root)):
        while not compared.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
    assert compared.exists()


def test_an_idle_server_starts_no_store_beside_another_tools_notes(repo, monkeypatch):
    repo.write({".memory/notes.md": "## Seeds\n- **id**: tip-1\n\nSeed data is in a bucket.\n"})
    looked = threading.Event()
    monkeypatch.setattr(daily, "FIRST_LOOK", 0)
    monkeypatch.setattr(daily, "run_daily", lambda *given: (run_daily(*given), looked.set()))
    with daily.running_daily(repo.memory):
        assert looked.wait(30)
    assert [path.name for path in (repo.root / ".memory").iterdir()] == ["notes.md"]
