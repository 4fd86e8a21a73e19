from dataclasses import replace

import pytest

from memviz.recall.search import SearchIndex
from tests.recall.samples import entry


def store(*entries):
    return {each.id: each for each in entries}


ENTRIES = store(
    entry("queue", "The refund queue drains every night."),
    entry("retries", "A refund that fails goes back on the queue and is retried."),
    entry("theme", "Colours are tokens in the theme file."),
)


@pytest.fixture(params=["on disk", "in memory"])
def folder(request, tmp_path):
    return tmp_path if request.param == "on disk" else None


def test_the_closest_come_first_and_strangers_not_at_all(folder):
    draft = entry("draft", "Failed refunds are retried from the queue.")
    assert SearchIndex().closest(draft, ENTRIES, folder) == ["retries", "queue"]
    assert SearchIndex().closest(draft, ENTRIES, folder, limit=1) == ["retries"]


def test_an_entry_is_not_close_to_itself_nor_by_one_word(folder):
    assert SearchIndex().closest(ENTRIES["theme"], ENTRIES, folder) == []
    assert SearchIndex().closest(entry("draft", "Upload a file."), ENTRIES, folder) == []


@pytest.mark.parametrize("text", ['" OR NEAR( * : {title}', "the of and", "🙂"])
def test_no_text_is_taken_for_a_query(folder, text):
    odd = entry("the", text)
    assert SearchIndex().closest(odd, ENTRIES | store(odd), folder) == []


def test_the_index_follows_edits_and_deletions(folder):
    index, draft = SearchIndex(), entry("draft", "Theme colours come from tokens.")
    assert index.closest(draft, ENTRIES, folder) == ["theme"]
    edited = replace(ENTRIES["queue"], content="Theme colours are tokens.")
    assert index.closest(draft, store(edited, ENTRIES["retries"]), folder) == ["queue"]


def test_text_without_spaces_is_found(folder):
    entries = ENTRIES | store(entry("zh", "退款队列每晚清空"))
    assert SearchIndex().closest(entry("draft", "退款队列很慢"), entries, folder) == ["zh"]


def test_words_too_common_to_follow_still_count_together():
    crowd = [
        entry(f"{word}-{at}", word, title="It") for word in ("red", "fox") for at in range(1600)
    ]
    entries = store(*crowd, entry("x", "Red fox.", title="It"), entry("y", "Fox, red.", title="It"))
    assert SearchIndex().closest(entries["x"], entries, None, limit=1) == ["y"]
