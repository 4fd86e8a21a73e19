"""What travels between teammates, and what does not."""

import pytest

from memviz.actions.conflicts import resolve_conflict
from memviz.actions.members import accept_member, revoke_member
from memviz.actions.purge import purge_entries
from memviz.actions.remotes import add_remote, remove_remote
from memviz.actions.team_overview import Status, team_overview, waiting_changes
from memviz.model.conflict import Choice
from tests.repository import edit, files_below
from tests.team import LIST, Hub, sync


def test_a_teammates_entry_arrives_confirmed_and_is_not_sent_back(pair, entry):
    north, south = pair
    assert (south.content(entry), south.get(entry).confirmed) == (LIST, True)
    assert (sync(south).sent, sync(north).received) == (0, 0)


def test_a_sync_with_no_news_pushes_nothing(hub, pair, entry):
    sync(*pair)
    before = hub.git("for-each-ref")
    sync(*pair)
    assert hub.git("for-each-ref") == before


def test_the_users_refs_objects_and_index_are_untouched(pair):
    north, south = pair
    north.add("Shipping", LIST)

    def git_files():
        files = files_below(south.root / ".git")
        return {path: data for path, data in files.items() if not path.startswith("memviz")}

    before = git_files()
    assert sync(north, south).received == 1
    assert git_files() == before


def test_a_stranger_is_held_and_can_be_looked_at_first(hub):
    north, south = hub.clone("north"), hub.clone("south")
    entry = north.add("Shipping", LIST)
    assert (sync(north, south).held, dict(south.view().entries)) == (1, {})
    (newcomer,) = team_overview(south.memory).newcomers
    assert (newcomer.name, newcomer.key, newcomer.held) == ("north", north.key, 1)
    assert [r.entry.content for r in waiting_changes(south.memory, north.key)] == [LIST]
    assert accept_member(south.memory, newcomer.fingerprint).received == 1
    assert south.content(entry) == LIST


def test_a_key_accepted_unseen_takes_the_first_name_that_it_gives(hub):
    north, south = hub.clone("north"), hub.clone("south")
    accept_member(south.memory, north.key)
    sync(north, south)
    north.git("config", "user.name", "someone else")
    sync(north, south)
    assert south.memory.team.read().accepted == {north.key: "north"}


def test_a_revoked_key_is_neither_taken_in_nor_offered_again(pair, entry):
    north, south = pair
    assert revoke_member(south.memory, north.key).status is Status.REVOKED
    north.correct(entry, "Use the bicycle.")
    run = sync(north, south)
    assert (run.received, run.held, south.content(entry)) == (0, 0, LIST)
    assert not south.get(entry).confirmed


def test_a_verdict_on_a_concurrent_edit_reaches_everyone(pair, entry):
    north, south = pair
    north.correct(entry, LIST.replace("van", "lorry"))
    south.correct(entry, LIST.replace("van", "barge"))
    sync(north, south, north)
    (conflict,) = north.view().conflicts
    resolve_conflict(north.memory, conflict, Choice.REJECT)
    sync(north, south)
    assert north.state() == south.state()
    assert not south.view().conflicts


def test_an_entry_made_personal_leaves_the_team_and_takes_no_new_words(hub, pair, entry):
    north, south = pair
    north.correct(entry, "I prefer sonnets.", topic="preferences")
    sync(north, south)
    assert entry in south.view().trash
    assert b"sonnets" not in hub.everything()


def test_an_entry_made_personal_before_any_sync_never_leaves(hub, pair):
    north, _ = pair
    north.correct(north.add("Verse", "I prefer sonnets."), topic="preferences")
    north.add("Shipping", LIST)
    assert sync(north).sent == 1
    assert b"sonnets" not in hub.everything()


def test_a_purge_travels_and_warns_of_the_remotes_history(hub, pair, entry):
    north, south = pair
    (warning,) = purge_entries(north.memory, [entry]).remains
    (notice,) = sync(north).notices
    assert sync(south).notices == ["A teammate purged 1 entry, now erased here too."]
    assert all("git history" in said for said in (warning, notice))
    assert not any("parcel" in hub.git("show", f"memviz/memory:{path}") for path in hub.files())
    for device in pair:
        assert not any(b"Weigh the parcel" in data for data in files_below(device.root).values())
        depot = "--git-dir", str(device.root / ".git/memviz-team/.git")
        assert "parcel" not in device.git(*depot, "log", "--all", "-p")


def test_revisions_are_relayed_between_remotes(hub, repo):
    north, middle, south = hub.team("north", "middle", "south")
    other = Hub(repo, "other")
    remove_remote(south.memory, "team")
    for device in middle, south:
        add_remote(device.memory, "other", str(other.path))
    entry = north.add("Shipping", LIST)
    sync(north, middle, south)
    assert south.content(entry) == LIST


@pytest.mark.parametrize("text", ["the ferry", "the ferry\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x"])
def test_a_file_edited_by_hand_is_not_overwritten_by_a_streamed_change(pair, entry, text):
    north, south = pair
    north.correct(entry, LIST.replace("Weigh", "Measure"))
    sync(north)
    edit(file := south.file(entry), "the van", text)
    assert south.sync(catch_up=False).received == 1
    assert "Measure" in south.content(entry)
    assert text in file.read_text()
