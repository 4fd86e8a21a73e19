import pytest

from memviz.actions.memory import Memory
from memviz.gui.graph.places import Place
from memviz.gui.saved_places import load_places, save_places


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


@pytest.mark.parametrize("size", [0, 1, 1001])
def test_any_number_of_places_comes_back(repo, caplog, size):
    repo.store("Money", "Amounts are cents.")
    places = {f"e{n}": Place(n / 2, -n, pinned=n % 3 == 0) for n in range(size)}
    save_places(repo.memory, places)
    assert (load_places(repo.memory), caplog.records) == (places, [])
