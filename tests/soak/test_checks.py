"""Each of the soak's checks passes a sound store, and fails one that is broken on purpose."""

import asyncio
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

if sys.platform != "linux":
    pytest.skip("the soak needs Linux", allow_module_level=True)

from memviz.model.record import derive_record
from memviz.store import index
from soak.agents import check_served
from soak.audit import answers, ranking_faults
from soak.comparing import as_shown, differences, index_faults, replica_faults
from soak.disks import limited
from soak.ledger import Ledger, behind, history_text
from soak.levels import Level, leaks, level_of
from soak.limits.capped import Caps, fault_in, listen, run_capped
from soak.run import crashes
from soak.world import World
from tests.agents import over_stdio
from tests.team import sync


def test_a_lost_pack_is_noticed(repo):
    ledger = Ledger()
    mark = ledger.mark("slot")
    repo.store("Slot", f"Text {mark}")
    ledger.acknowledge(mark, "an agent", served=True)
    ledger.revisions.add(repo.revisions()[0].id)
    assert ledger.missing_from(history_text(repo.root)) == []

    repo.packs()[0].unlink()
    text, verdict = ledger.missing_from(history_text(repo.root))
    assert text == "mark_slot_1_ by an agent is not in history"
    assert verdict.startswith("revision ")


def test_a_served_text_may_be_ahead_of_the_acknowledged_one_but_not_behind():
    assert behind({"a": 2}, ["mark_a_2_"]) == behind({"a": 2}, ["mark_a_10_"]) == []
    assert behind({"a": 2, "b": 1}, ["mark_a_1_"]) == [
        "mark_a_2_ was acknowledged, but 1 is served",
        "mark_b_1_ was acknowledged, but none is served",
    ]


def test_a_reply_without_an_acknowledged_write_is_noticed(repo, tmp_path):
    world = World(None, tmp_path, 0)
    repo.store("slot", f"Text {(written := world.ledger.mark('slot'))}")

    async def ask():
        async with over_stdio(repo.root) as client:
            for mark in written, world.ledger.mark("slot"):
                world.ledger.acknowledge(mark, "an agent", served=True)
                await check_served(world, "server", client, "slot")

    asyncio.run(ask())
    assert world.faults == ["server: mark_slot_2_ was acknowledged, but 1 is served"]


def test_an_index_that_history_does_not_bear_out_is_noticed(repo, monkeypatch):
    repo.store("Money", "Amounts are cents.")
    assert index_faults(repo.root) == []

    with monkeypatch.context() as patch:
        patch.setattr(index, "derive_record", lambda h: replace(derive_record(h), corrected=True))
        entry = repo.store("Dates", "Dates are in UTC.")
    assert index_faults(repo.root) == [f"/records/{entry}/corrected is True, not False"]


def test_a_server_or_a_window_that_missed_a_change_is_noticed(repo):
    entry = repo.store("Retries", "It tries three times.")

    async def ask():
        async with over_stdio(repo.root) as client:
            first, again = await answers(client, ["retries"]), await answers(client, ["retries"])
            repo.correct(entry, "It tries five times.")
            return first, again, await answers(client, ["retries"])

    shown = as_shown(repo.view())
    first, again, fresh = asyncio.run(ask())
    assert list(differences(first, again)) == []
    change = f"/entries/{entry}/content is 'It tries three times.', not 'It tries five times.'"
    assert change in differences(first, fresh)
    assert change in differences(shown, as_shown(repo.view()))


def test_a_server_that_ranks_by_other_words_is_noticed(repo, tmp_path):
    entry = repo.store("Invoices", "The courier takes the invoice.")
    shutil.copytree(repo.root, behind_root := tmp_path / "behind")

    async def compare():
        async with over_stdio(behind_root) as live, over_stdio(repo.root) as fresh:
            same = await ranking_faults(live, fresh)
            repo.correct(entry, "Nothing is sent.", title="Post")
            return same, await ranking_faults(live, fresh)

    same, faults = asyncio.run(compare())
    assert same == []
    assert {fault.split()[0] for fault in faults} >= {"briefing", "context"}


def test_a_deleted_entry_that_is_served_is_noticed():
    ledger = Ledger(deleted={"a"})
    assert ledger.back_among(["b"]) == []
    assert ledger.back_among(["a", "b"]) == ["a was deleted, but is served"]


def test_replicas_that_differ_are_noticed(hub):
    one, other = hub.team("one", "other")
    one.store("Money", "Amounts are cents.")
    assert replica_faults(one.memory, other.memory)
    sync(one, other)
    assert replica_faults(one.memory, other.memory) == []


@pytest.mark.parametrize("what", Level._fields)
def test_a_steady_rise_is_a_leak(what):
    usual = Level(100, 5, 10)
    (fault,) = leaks([usual._replace(**{what: 100 + n}) for n in range(40)])
    assert fault.startswith(f"{what} rose")


def test_warming_up_and_a_spike_are_no_leak_but_too_few_samples_are_a_fault():
    usual, spike = Level(100, 5, 10), Level(900, 50, 90)
    assert leaks([Level(10, 1, 3)] * 9 + [usual] * 30 + [spike]) == []
    assert leaks([usual] * 3)


def test_levels_follow_the_process(tmp_path):
    before = level_of(os.getpid())
    with (tmp_path / "held").open("w"):
        assert level_of(os.getpid()).handles == before.handles + 1


def test_a_refusal_is_a_fault_unless_the_disk_was_full_meanwhile(tmp_path):
    world = World(None, tmp_path, 0, spells=2)
    world.refused("agent", "No space", since=0)
    assert world.faults == []
    world.refused("agent", "No space", since=2)
    assert world.faults == ["agent: refused with room on the disk: No space"]


def test_a_traceback_in_a_log_is_noticed():
    log = subprocess.run([sys.executable, "-c", "1 / 0"], capture_output=True, text=True).stderr
    assert crashes(f"A warning\n{log}") == ["ZeroDivisionError: division by zero"]
    assert crashes("A warning\n") == []


def test_an_error_in_the_window_reaches_its_log(repo):
    repo.store("Money", "Amounts are cents.")
    command = [sys.executable, "-m", "soak.window", repo.root]
    environment, pipe = os.environ | {"QT_QPA_PLATFORM": "offscreen"}, subprocess.PIPE
    with subprocess.Popen(command, 0, None, pipe, pipe, pipe, env=environment) as window:
        window.stdin.write(b'["missing", {}]\n["turn", {"page": "first"}]\n')
        assert window.stdout.readline()
        log = window.communicate()[1].decode()
    assert [line.split(":")[0] for line in crashes(log)] == ["AttributeError", "TypeError"]


def test_the_limit_that_stands_in_for_a_full_disk_stops_writes_and_is_lifted(tmp_path):
    script = (
        "import sys\nfor _ in sys.stdin:\n"
        "    try: print(open(sys.argv[1], 'wb', 0).write(b'x'), flush=True)\n"
        "    except OSError: print('refused', flush=True)"
    )
    command, pipe = [sys.executable, "-c", script, tmp_path / "file"], subprocess.PIPE
    with subprocess.Popen(command, 0, stdin=pipe, stdout=pipe) as child:
        with limited(0, [child.pid]):
            child.stdin.write(b"\n")
            assert child.stdout.readline() == b"refused\n"
        assert child.communicate(b"\n")[0] == b"1\n"


@pytest.mark.parametrize(
    ("script", "deadline", "fault"),
    [
        ("print('over the limit')", 60, None),
        ("print('stored')", 60, "did not say"),
        ("print('over the limit' * 10_000)", 60, "characters"),
        ("print('over the limit'); bytes(2**30)", 60, "MemoryError"),
        ("while True: pass", 60, "out of time"),
        ("import time; time.sleep(60)", 0.2, "out of time"),
    ],
)
def test_a_child_must_name_the_cause_within_the_caps(script, deadline, fault):
    caps = Caps(megabytes=256, seconds=1, deadline=deadline)
    found = fault_in(run_capped([sys.executable, "-c", script], listen, caps), "limit")
    assert fault in found if fault else found is None
