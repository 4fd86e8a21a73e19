from datetime import UTC, datetime

import pytest

from memviz.model.entry import Attachment, Layer, Lifetime, Link
from memviz.recall.filters import is_plain, parse_filter
from memviz.recall.search import SearchIndex
from tests.recall.samples import entry, served


def on(day):
    return datetime(2025, 6, day, 15, tzinfo=UTC)


CHART = Attachment("Latency-chart.svg", "0" * 64, 9, "percentile zanzibar")
ENTRIES = [
    served(entry("a", links=(Link("c", "requires"),), kind="Skill"), updated=on(1)),
    served(entry("b", links=(Link("c", "uses"),), private=True), updated=on(10)),
    served(entry("c", attachments=(CHART,)), updated=on(20)),
    served(entry("d", lifetime=Lifetime(Layer.CONTEXTUAL, on(30))), updated=on(21)),
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("until:2025-06-10", "ab"),
        ("until:2025-06-10T12:00:00Z", "a"),
        ("since:2025-06-10 until:2025-06-20", "bc"),
        ("until:soon", ""),
        ("link:c", "ab"),
        ("link:uses", "b"),
        ("link:requires:c", "a"),
        ("link:requires:b", ""),
        ("-has:link", "cd"),
        ("layer:contextual|ephemeral", "d"),
        ("layer:Persistent", "abc"),
        ("kind:skill", "a"),
        ("is:private", "b"),
        ("has:attachment", "c"),
        ("latency-chart zanzibar", "c"),
    ],
)
def test_a_field_selects(text, expected):
    assert "".join(one.id for one in filter(parse_filter(text), ENTRIES)) == expected


def test_a_field_is_not_taken_for_a_task():
    assert not is_plain("what we changed until:2w")


@pytest.mark.parametrize("task", ["the latency chart", "zanzibar percentile"])
def test_recall_reads_attachments(task):
    entries = {one.id: one.entry for one in ENTRIES}
    (matches,) = SearchIndex().matches([task], entries, entries, None)
    assert [i for i, match in matches.items() if match.convincing] == ["c"]
