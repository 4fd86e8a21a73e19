import pytest

from memviz.actions.memory import Memory
from memviz.gui.graph.places import Place
from memviz.gui.saved_places import load_places


@pytest.mark.parametrize(
    ("saved", "places"),
    [
        ('{"a": [NaN, 0, false], "b": [1, 2, true]}', {"b": Place(1, 2, pinned=True)}),
        ('{"a": [1]}', {}),
        ("[", {}),
    ],
)
def test_damaged_places_are_left_out(repo, saved, places):
    repo.store("Money", "Amounts are cents.")
    memory = Memory(repo.root)
    memory.store.layout().places.write_text(saved)
    assert load_places(memory) == places
