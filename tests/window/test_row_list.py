import pytest
from PySide6.QtCore import QItemSelectionModel
from PySide6.QtGui import QIcon

from memviz.gui.row_list import Row, RowList


@pytest.mark.parametrize("step", [3, 500])
def test_a_refill_keeps_the_selection_the_cursor_and_the_place(qtbot, step):
    made, told, keys = set(), [], [f"k{number}" for number in range(3000)]

    def row_of(key):
        made.add(key)
        return Row(key, key, "", QIcon())

    rows = RowList("Rows")
    qtbot.addWidget(rows)
    with qtbot.waitExposed(rows):
        rows.show()
    rows.chosen.connect(told.append)
    rows.fill_lazily(keys, row_of)
    rows.select(keys[::step])
    cursor = rows.model().index(1500, 0)
    rows.selectionModel().setCurrentIndex(cursor, QItemSelectionModel.SelectionFlag.NoUpdate)
    place = rows.verticalScrollBar().value()

    rows.fill_lazily(keys[1:], row_of)
    rows.grab()
    assert rows.selection == keys[step::step]
    assert rows.row_at(rows.currentIndex()).key == "k1500"
    assert rows.verticalScrollBar().value() == place > 0
    assert not told
    assert len(made) < 100
