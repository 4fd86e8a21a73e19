"""Where a teammate's or a remote's doings meet personal entries, purges and limits."""

import hashlib
from functools import reduce

import pytest

from memviz.actions.purge import purge_entries
from memviz.actions.remotes import remove_remote
from memviz.model.errors import Refusal
from memviz.model.progress import silent
from memviz.model.signing import canonical
from memviz.store.packs import pack_name
from memviz.sync.team.post import Post
from tests.team import LIST, sync


def post_of(device):
    return Post(device.memory.checkout, device.memory.team)


def fetched(device):
    depot = post_of(device).folder / ".git"
    return device.git("--git-dir", str(depot), "log", "--all", "-p") if depot.exists() else ""


def test_a_teammates_move_does_not_make_personal_words_shared(hub, pair, entry):
    north, south = pair
    north.correct(entry, f"{LIST}\n\nI prefer sonnets.", topic="preferences")
    for topic in "testing", "gotchas", "architecture":
        south.correct(entry, topic=topic)
    sync(south, north)
    north.correct(entry, importance=0.9)
    sync(north)
    assert north.get(entry).entry.personal
    assert b"sonnets" not in hub.everything()


def test_a_teammates_purge_spares_what_has_become_personal(hub, pair, entry):
    north, south = pair
    north.correct(entry, "I prefer sonnets.", topic="preferences")
    purge_entries(south.memory, [entry])
    (notice,) = sync(south, north).notices
    assert entry in notice
    assert north.content(entry) == "I prefer sonnets."
    assert not any("parcel" in hub.git("show", f"memviz/memory:{path}") for path in hub.files())


def test_a_purge_by_a_stranger_erases_nothing_and_says_what_it_holds_up(hub, pair, entry):
    north, _ = pair
    stranger = hub.clone("stranger")
    stranger.accept(north)
    sync(stranger)
    purge_entries(stranger.memory, [entry])
    (notice,) = sync(stranger, north).notices
    assert entry in notice
    assert north.content(entry) == LIST


@pytest.mark.posix
def test_purged_words_that_were_fetched_again_do_not_linger(hub, pair, entry):
    north, south = pair
    for device in pair:
        purge_entries(device.memory, [entry])
    hook = hub.hook("pre-receive", "exit 1")
    assert north.sync().failed
    north.sync(dry_run=True)
    hook.unlink()
    sync(south, north)
    assert "parcel" not in fetched(north)


def test_a_running_sync_holds_up_nothing_for_long(pair, entry, monkeypatch):
    north, _ = pair
    monkeypatch.setattr("memviz.actions.team_sync._FORGET_PATIENCE", 0)
    with post_of(north).turn(silent, 0):
        with pytest.raises(Refusal, match="The next sync clears"):
            purge_entries(north.memory, [entry])
        with pytest.raises(Refusal, match="Another team sync"):
            north.sync(patience=0)
    assert (entry in north.view().entries, "parcel" in fetched(north)) == (False, True)
    sync(north)
    assert "parcel" not in fetched(north)
    with post_of(north).turn(silent, 0):
        remove_remote(north.memory, "team")
    assert not north.memory.team.read().remotes


def test_a_full_memory_still_sends_and_takes_in_changes(pair, entry, monkeypatch):
    north, south = pair
    north.add("Tape", "The tape is brown.")
    north.correct(entry, "Use the bicycle.")
    south.add("Vans", "Vans leave at noon.")
    sync(north)
    monkeypatch.setattr("memviz.store.batch.MAX_ENTRIES", 2)
    run = sync(south)
    assert (run.sent, south.content(entry)) == (1, "Use the bicycle.")
    assert "full" in run.notices[0]


def test_a_branch_in_the_way_is_named(hub, pair):
    hub.git("branch", "memviz", "main")
    pair[0].add("Vans", "Vans leave at noon.")
    assert "Rename" in pair[0].sync().failures[0].message


def test_a_folder_that_only_looks_like_history_is_passed_over(hub, pair):
    north, south = pair
    north.add("Vans", "Vans leave at noon.")
    sync(north)
    hub.meddle(lambda root: (root / "history").rename(root / " history"))
    assert (sync(south).received, sync(north).sent, sync(south).received) == (0, 1, 1)


@pytest.mark.parametrize(
    "change",
    [
        lambda fields: {"kind": "purge"},
        lambda fields: {"key": fields["key"].upper()},
        lambda fields: {"extra": reduce(lambda inner, _: [inner], range(100), [])},
    ],
    ids=["a purge with text", "a key in capitals", "deeply nested"],
)
def test_a_signed_revision_that_would_jam_the_sync_is_rejected(hub, pair, entry, change):
    north, south = pair
    (first,) = north.revisions()
    body = {name: value for name, value in first.fields.items() if name not in ("id", "sig")}
    body |= {"parents": [first.id], **change(body)}
    message = canonical(body)
    body["id"] = hashlib.sha384(message).hexdigest()
    body["sig"] = north.memory.identity.signing_key().sign(message).hex()
    name = pack_name([body["id"]])

    def plant(root):
        (folder := root / "history" / name[:2]).mkdir(exist_ok=True)
        (folder / f"{name}.jsonl").write_bytes(canonical(body))

    hub.meddle(plant)
    run = south.sync()
    assert (run.rejected, run.received, run.held, south.content(entry)) == (1, 0, 0, LIST)
