import re

import pytest

from memviz.model.checkpoint import KIND, TOPIC, checkpoint_title
from memviz.model.conflict import ConflictType, EntryConflict
from memviz.model.table import Table
from memviz.recall import briefing as briefings
from memviz.recall.tokens import count_tokens
from tests.recall.samples import entry, served


def brief(entries, tokens):
    return briefings.brief(Table((one.id, one) for one in entries), tokens)


def checkpoint(branch, text):
    return served(entry(branch, text, title=checkpoint_title(branch), topic=TOPIC, kind=KIND))


def test_the_order_the_marks_and_the_count_of_what_is_left_out():
    entries = [
        served(entry("Old", "Was so."), "stale"),
        served(entry("Plain", "# Heading\nIs so.")),
        served(entry("Taste", "Tabs.", topic="preferences")),
        checkpoint("main", "Half done."),
        served(entry("Trap", "Mind this.", topic="gotchas")),
        served(entry("Put right", "Cents."), confirmed=True, corrected=True),
        served(entry("Faint", confidence=0.1)),
    ]
    assert brief(entries, 200).text.split("\n") == [
        "## corrections",
        "- Put right: Cents.",
        "## gotchas",
        "- Trap: Mind this.",
        "## where work stopped",
        "- Half done.",
        "## preferences",
        "- Taste: Tabs.",
        "## conventions",
        "- Plain: Is so.",
        "- [STALE: verify] Old: Was so.",
        "(1 entry left out: 1 in conventions. Use memory_context.)",
    ]


def test_gotchas_never_crowd_out_the_checkpoint_nor_it_them():
    gotchas = [served(entry(f"n{at}", "word " * 20, topic="gotchas")) for at in range(30)]
    text = brief([*gotchas, checkpoint("main", "Half done. " * 200)], 200).text
    assert text.startswith("## gotchas\n- n")
    assert re.search(r"- Half done\..*… \(main\)", text)


def test_a_long_checkpoint_is_whole_where_there_is_room():
    text = "Half done. " * 40 + "The end."
    assert text in brief([checkpoint("main", text)], 200).text


def test_a_correction_at_the_end_of_a_long_text_is_never_what_is_cut():
    text = f"Publish from a laptop. {'Then wait. ' * 90}\n\nWrong: only CI publishes."
    others = [served(entry(f"n{at}")) for at in range(30)]
    line = brief([served(entry("Release", text), corrected=True), *others], 200).lines[0].text
    assert line.startswith("- Release: Publish from")
    assert line.endswith("Wrong: only CI publishes. (Release)")


@pytest.mark.parametrize("fields", [{"topic": "gotchas"}, {"topic": "Gotcha"}, {"kind": "gotcha"}])
def test_a_gotcha_leads_and_is_whole_in_a_larger_budget(fields):
    text = "Mind this. " * 20 + "That is the point."
    others = [served(entry(f"n{at}", text, importance=1)) for at in range(60)]
    briefing = brief([*others, served(entry("Trap", text, **fields))], 500)
    assert briefing.text.startswith(f"## gotchas\n- Trap: {text}\n")


@pytest.mark.parametrize("kind", [ConflictType.CONTRADICTION, ConflictType.DUPLICATE])
def test_a_disputed_entry_is_marked_and_a_repeated_one_is_not(kind):
    conflict = EntryConflict(type=kind, sides=(entry("Money"), entry("Cents")), reason="")
    text = brief([served(entry("Money"), conflicts=(conflict,))], 200).text
    assert ("[DISPUTED: verify]" in text) == (kind is ConflictType.CONTRADICTION)


@pytest.mark.parametrize("word", ["word ", "缓存"])
@pytest.mark.parametrize("tokens", [12, 50, 200, 1000])
def test_the_budget_holds_and_every_entry_is_shown_or_counted(tokens, word):
    entries = [served(entry(f"n{at}", word * 60, topic=f"t{at % 7}")) for at in range(60)]
    briefing = brief(entries, tokens)
    assert tokens - 75 < count_tokens(briefing.text) <= tokens
    assert briefing.text.count("\n- ") == len(briefing.lines)
    assert len(briefing.lines) + int(re.search(r"\((\d+) entries", briefing.text)[1]) == 60
