"""What the window leaves to jobs once a memory is large. Here, three entries count as many."""

import threading

import pytest

from memviz.gui.facets import Group, Narrowing
from memviz.gui.jobs import Job
from memviz.gui.session import Page


@pytest.fixture
def alike(repo, shop, monkeypatch):
    for module in "session", "snapshot", "sieve", "graph.drafter":
        monkeypatch.setattr(f"memviz.gui.{module}.MOST_AT_ONCE", 2)
    twin = repo.store("Timeout", "`TIMEOUT` is 10.", "gotchas", sources=["payments/client.py"])
    return {shop["Retries"], twin}


@pytest.fixture
def stuck(monkeypatch):
    """The search for links begins, and does not end while the test runs."""
    begun, over = threading.Event(), threading.Event()

    def search(entries):
        begun.set()
        over.wait()
        return []

    def stick():
        monkeypatch.setattr("memviz.gui.snapshot.edges_in", search)
        return begun

    yield stick
    over.set()


def inferred(user):
    return [{edge.source, edge.target} for edge in user.session.edges if edge.inferred]


def reopen(launch, repo, before=lambda: None):
    first = launch(repo.root)
    first.until(first.window.close)
    return before(), launch(repo.root)


def test_inferred_links_follow_a_reopening_and_then_each_edit(launch, repo, alike):
    _, user = reopen(launch, repo)
    user.until(lambda: alike in inferred(user))
    new = repo.store("Backoff", "The client waits.", "gotchas", sources=["payments/client.py"])
    user.until(lambda: new in user.session.entries)
    assert any(new in pair for pair in inferred(user))


def test_neither_a_verdict_nor_closing_waits_for_the_first_links(launch, repo, shop, alike, stuck):
    begun, user = reopen(launch, repo, stuck)
    user.until(begun.is_set)
    user.click_node(shop["Money"])
    user.window.commands.confirm.trigger()
    user.wait()
    assert user.session.entries[shop["Money"]].confirmed
    assert not inferred(user)
    user.until(user.window.close)


def test_the_last_search_wins_and_follows_later_edits(launch, repo, shop, alike):
    user = launch(repo.root)
    session = user.session
    session.turn_to(Page.LIST)
    for words in "floats", "nothing-at-all", "UTC":
        session.narrow(Narrowing(words))
    user.until(lambda: session.sieve.jobs.idle)
    assert user.rows == ["Dates"]
    repo.store("Clocks", "Servers run on UTC.", "gotchas")
    user.until(lambda: sorted(user.rows) == ["Clocks", "Dates"])
    user.sidebar("gotchas")
    assert user.rows == ["Clocks"]
    assert session.counts[Group.TOPIC, session.entries[shop["Dates"]].entry.topic] == 1


def test_two_readings_in_a_row_show_one_change_once(user, repo, shop):
    user.session.jobs.start(Job("Writing", lambda _: repo.store("Backoff", "The client waits.")))
    shown = []
    user.session.updated.connect(lambda: shown.append(len(user.session.entries)))
    for _ in range(2):
        user.session.reload("Updating")
    user.wait()
    assert shown == [len(shop) + 1]
