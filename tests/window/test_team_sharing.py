"""Sharing a memory, joining one, and accepting whoever else writes to it."""

from memviz.actions.purge import purge_entries
from memviz.actions.upkeep import init_store
from memviz.git.depot import BRANCH
from tests.team import sync
from tests.window.team import banners, open_on, said, status_of, titles


def test_sharing_shows_what_leaves_and_pushes_only_then(launch, hub):
    north = hub.clone("north", join=False)
    north.add("Vans", "Vans leave at noon.")
    north.add("Editor", "I use vi.", "recent-work")
    north.delete(north.add("Bikes", "Bikes leave at one."))
    user = open_on(launch, north)

    user.menu("Team", "Share with Team")
    assert str(hub.path) in user.front.where.currentText()
    assert "1 entry and 1 in the trash" in user.reads()
    assert "Staying here: 1 personal entry" in user.reads()
    assert [title for title, _ in titles(user.front.changes)] == ["Bikes", "Vans"]
    user.click("Cancel")
    assert (north.memory.team.read().remotes, hub.git("branch", "--list", BRANCH)) == ({}, "")

    user.menu("Team", "Share with Team")
    user.click("Share")
    assert said(user) == "Team: 3 sent"
    assert (b"Vans leave" in hub.everything(), b"I use vi" in hub.everything()) == (True, False)


def test_a_bad_address_is_named_and_a_folder_will_do(user, repo, tmp_path):
    user.menu("Team", "Share with Team")
    user.type(str(tmp_path / "drive"), into=user.front.location)
    user.click("Share")
    assert "is not a folder" in user.front.error.text()

    (tmp_path / "drive").mkdir()
    user.click("Share")
    assert said(user) == "Team: 4 sent"


def test_a_token_is_asked_for_only_where_one_can_be_used(user, tmp_path):
    user.menu("Team", "Share with Team")
    dialog = user.front
    assert not dialog.token.isVisible()
    user.type("https://", into=dialog.location)
    assert dialog.token.isVisible()
    user.type("left over", into=dialog.token)

    (tmp_path / "drive").mkdir()
    user.type(str(tmp_path / "drive"), into=dialog.location)
    assert not dialog.token.isVisible()
    user.click("Share")
    assert said(user) == "Team: 4 sent"


def test_a_newcomers_copy_of_the_same_file_is_not_called_a_change(launch, hub):
    for device in hub.clone("south"), hub.clone("north"):
        device.write({"CLAUDE.md": "# Vans\n\nVans leave from the depot at noon.\n"})
        user = open_on(launch, device)
        user.window.importing.drop([device.root / "CLAUDE.md"])
        user.wait()
        user.click("Sync")
        user.click("Share")
    user.click("Review…")
    assert titles(user.front.changes) == [("Vans", "Has the same words")]


def test_entries_from_files_that_git_does_not_share_come_first(launch, hub):
    north = hub.clone("north", join=False)
    north.add("Vans", "Vans leave at noon.", "architecture")
    north.write({"NOTES.md": "# Salary\n\nI am asking for a raise in the spring.\n"})
    user = open_on(launch, north)
    user.window.importing.drop([north.root / "NOTES.md"])
    user.wait()

    user.menu("Team", "Share with Team")
    assert "1 entry came from a file that git does not share" in user.reads()
    assert titles(user.front.changes)[0][1] == "From NOTES.md"


def test_a_committed_memory_says_why_it_cannot(launch, repo):
    init_store(repo.memory, committed=True)
    user = launch(repo.root)
    user.menu("Team", "Share with Team")
    assert "committed with the code" in user.reads()
    assert list(user.buttons()) == ["Cancel"]


def test_a_remote_added_elsewhere_gets_nothing_unseen(launch, hub):
    north = hub.clone("north")
    north.add("Vans", "Vans leave at noon.")
    user = open_on(launch, north)

    user.click("Sync")
    assert "for the first time" in user.reads()
    assert b"Vans leave" not in hub.everything()
    user.click("Share")
    assert b"Vans leave" in hub.everything()


def test_a_fresh_clone_joins_and_accepts_a_teammate(launch, hub):
    north = hub.clone("north")
    north.add("Vans", "Vans leave at noon.")
    sync(north)
    south = hub.clone("south", join=False)
    user = open_on(launch, south)
    assert user.window.welcome.isVisible()

    user.click("Join…")
    assert "no entries to send yet" in user.reads()
    user.click("Join and sync")
    assert banners(user) == "1 change from a new key, named “north”, is held until you accept it."

    user.click("Review…")
    assert north.key[:4] in user.reads()
    assert "Vans leave at noon." in user.reads()
    user.press("Return")
    assert (user.session.entries, banners(user)) == ({}, "")

    user.menu("Team", "Review Held Changes")
    user.click("Accept")
    assert [served.entry.title for served in user.session.entries.values()] == ["Vans"]
    assert said(user) == "Accepted north, and took in 1 change"


def test_a_declined_offer_does_not_return(launch, hub):
    sync(hub.clone("north"))
    south = hub.clone("south", join=False)
    user = open_on(launch, south)
    user.click("No thanks")
    assert (banners(user), banners(open_on(launch, south))) == ("", "")


def test_a_stranger_is_shown_as_plain_text_with_purges_first_and_can_be_ignored(launch, hub):
    north, south = hub.clone("north"), hub.clone("south")
    entry = north.add("Vans", "Vans leave at noon.")
    south.git("config", "user.name", "<b>north</b>")
    south.accept(north)
    sync(north, south)
    purge_entries(south.memory, [entry])
    south.add("Bikes", "Bikes leave at one.")
    sync(south, north)
    user = open_on(launch, north)

    user.click("Review…")
    assert "Accept <b>north</b> as a teammate?" in user.reads()
    assert titles(user.front.changes) == [("Vans", "Erases it for good"), ("Bikes", "Adds it")]
    user.click("Ignore this key")
    assert (banners(user), status_of(north, south)) == ("", "revoked")
    assert list(user.session.entries) == [entry]


def test_the_purge_dialog_warns_of_the_remotes_history(launch, hub):
    north = hub.clone("north")
    entry = north.add("Vans", "Vans leave at noon.")
    sync(north)
    user = open_on(launch, north, select=entry)
    user.menu("Entry", "Purge")
    assert "on the team's remotes still holds it" in user.reads()
