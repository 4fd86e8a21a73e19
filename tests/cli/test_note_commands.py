"""Adding, listing, keeping and consolidating notes."""

from memviz.model.lifetimes import lifetime_for, new_conversation
from memviz.model.times import now

ADD = "add", "--topic", "notes", "--title", "Now", "Staging is frozen."


def test_a_persons_note_shows_its_time_and_is_for_every_agent(repo, run, ask):
    entry = ask(*ADD, "--ttl", "3h", "--kind", "Temporary fact")["id"]
    assert "hours left" in run("list").out
    assert "contextual" in run("show", entry).out
    shown = ask("show", entry)
    assert (shown["kind"], round(shown["secondsLeft"] / 3600)) == ("temporary_fact", 3)
    assert entry in repo.memory.view_for(None).entries
    assert ask("promote", entry) == {"promoted": [entry]}
    assert (ask("show", entry)["layer"], ask("show", entry)["endsAt"]) == ("persistent", None)


def test_a_lifetime_that_cannot_be_is_refused(run):
    assert "length of time" in run(*ADD, "--ttl", "soon", code=2).err
    assert "running server" in run(*ADD, "--layer", "ephemeral", code=2).err
    assert "does not end" in run(*ADD, "--ttl", "60", "--kind", "core", code=2).err


def test_a_conversation_is_listed_ended_and_consolidated(repo, run, ask):
    talk = new_conversation()
    fields = {"lifetime": lifetime_for(None, 600, now(), talk), "importance": 0.9}
    texts = "Yen rounding fails.", "Yen rounding needs care.", "Lunch is at noon."
    notes = [repo.store(text, text, **fields) for text in texts]
    assert talk in run("conversations").out
    assert sorted(ask("conversations", "--end", talk)["ended"]) == sorted(notes)
    assert "No live conversation" in run("conversations", "--end", talk, code=2).err
    assert "offered for keeping" in run("list", "--deleted").out
    assert "Would make" in run("consolidate-notes").out
    assert ask("consolidate-notes", "--since", "2020-01-01", "--until", "1h") == {"groups": []}
    (group,) = ask("consolidate-notes", "--yes", "--until", f"{now():%Y-%m-%d}")["groups"]
    assert sorted(group["originals"]) == sorted(notes[:2])
    assert [entry["id"] for entry in ask("conversations")["offered"]] == notes[2:]
    run("promote", "--dismiss", notes[2])
    assert ask("conversations") == {"conversations": [], "offered": []}


def test_a_title_that_a_note_shares_names_both_entries(run, ask):
    add = "add", "--topic", "deploys", "--title", "Freeze"
    lasting, note = ask(*add, "Never on Fridays.")["id"], ask(*add, "--ttl", "1h", "Today.")["id"]
    error = run("delete", "Freeze", code=2).err
    assert f"{lasting} (deploys)" in error
    assert f"{note} (deploys, a note)" in error
