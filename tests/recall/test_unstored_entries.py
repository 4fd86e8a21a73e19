"""Private and ephemeral entries are found, and leave nothing in the caches' files."""

from dataclasses import replace

import pytest

from memviz.model.entry import Layer, Lifetime
from memviz.recall.search import SearchIndex
from memviz.review.detector import Detector
from tests.models import switch_on
from tests.recall.samples import entry
from tests.revisions import ENTRY

OPEN = entry("open-one", "The gateway request timeout is 30 seconds.", title="Timeout")
TOLD = entry(
    "hidden-one",
    "The gateway request timeout is 60 seconds. Ask the zanzibar doctor.",
    title="Timeout",
)


@pytest.fixture(params=[{"private": True}, {"lifetime": Lifetime(Layer.EPHEMERAL, ENTRY.created)}])
def hidden(request):
    return replace(TOLD, **request.param)


@pytest.fixture
def folder(repo, tmp_path):
    switch_on(repo, tmp_path / "model")
    (tmp_path / "local").mkdir()
    return tmp_path / "local"


def look(search, detector, other, folder):
    entries = {OPEN.id: OPEN, other.id: other}
    assert [c.entries for c in detector.clashes(entries, folder)] == [(other.id, OPEN.id)]
    assert list(search.matches(["zanzibar"], entries, entries, folder)[0]) == [other.id]
    assert search.closest(OPEN, entries, folder) == [other.id]
    assert search.vectors.space(entries, folder).like("physician")[other.id] > 0


def traces(folder, search):
    vector = search.vectors._model.embed(f"{TOLD.title}. {TOLD.content}")
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert sorted(files) == ["clashes.sqlite", "vectors.sqlite", "words.sqlite"]
    assert all(OPEN.id.encode() in data for data in files.values())
    wanted = TOLD.id.encode(), b"zanzibar", vector
    return {name for name, data in files.items() if any(trace in data for trace in wanted)}


def test_it_is_found_and_never_written(hidden, folder):
    for _ in "cold", "from the files":
        search = SearchIndex()
        look(search, Detector(search), hidden, folder)
        assert traces(folder, search) == set()


@pytest.mark.parametrize("same_process", [True, False])
def test_what_was_written_before_it_was_hidden_is_erased(hidden, folder, same_process):
    search = SearchIndex()
    detector = Detector(search)
    look(search, detector, TOLD, folder)
    assert len(traces(folder, search)) == 3
    if not same_process:
        search = SearchIndex()
        detector = Detector(search)
    # A view asks for no more than this.
    detector.clashes({OPEN.id: OPEN, hidden.id: hidden}, folder)
    assert traces(folder, search) == set()
    look(search, detector, hidden, folder)


def test_a_caller_who_is_not_shown_it_does_not_find_it(hidden, folder):
    search = SearchIndex()
    detector = Detector(search)
    look(search, detector, hidden, folder)
    other = entry("hidden-two", "Nothing much.", private=True)
    for entries in {OPEN.id: OPEN}, {OPEN.id: OPEN, other.id: other}:
        assert detector.clashes(entries, folder) == ()
        assert search.matches(["zanzibar"], entries, entries, folder) == [{}]
