from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from memviz.model.conflict import ConflictType
from memviz.model.history import History
from memviz.model.record import derive_record
from tests.revisions import ENTRY, revision

ROOT = revision("a\nb\nc\nd\ne")


def record(*revisions):
    return derive_record(History(revisions))


@st.composite
def histories(draw):
    """Three replicas that add lines and pull from each other at random, criss-crossing."""
    replicas, written = [[ROOT], [ROOT], [ROOT]], []
    for step in range(draw(st.integers(2, 12))):
        replica = replicas[draw(st.integers(0, 2))]
        if draw(st.booleans()):
            replica.extend(list(replicas[draw(st.integers(0, 2))]))
        history = History(replica)
        lines = history.state(history.heads).entry.content.split("\n")
        written.append(f"fact {step}")
        lines.insert(draw(st.integers(0, len(lines))), written[-1])
        by = draw(st.sampled_from(["agent", "observed"]))
        replica.append(revision("\n".join(lines), *(history[h] for h in history.heads), by=by))
    return [one for replica in replicas for one in replica], written


@given(histories(), st.randoms())
def test_order_and_repeats_do_not_matter(made, random):
    revisions, _ = made
    shuffled = random.sample(revisions * 2, 2 * len(revisions))
    assert record(*shuffled) == record(*revisions)


@settings(max_examples=150)
@given(histories())
def test_every_line_is_served_or_waits_in_a_conflict(made):
    revisions, written = made
    merged = record(*revisions)
    versions = [merged.entry, *(conflict.other for conflict in merged.conflicts)]
    assert set(written) <= {line for entry in versions for line in entry.content.split("\n")}


@given(histories())
def test_writing_a_merge_down_changes_neither_text_nor_conflicts(made):
    revisions, _ = made
    history, before = History(revisions), record(*revisions)
    written = revision(before.entry, *(history[head] for head in history.heads), action="link")
    after = record(*revisions, written)
    assert after.entry == before.entry
    assert {c.id for c in after.conflicts} == {c.id for c in before.conflicts}


@given(st.permutations(range(5)), st.integers(2, 4))
def test_any_written_down_part_of_a_merge_leads_to_the_same_whole(order, part):
    sides = [
        revision(ROOT.entry.content.replace(letter, letter.upper()), ROOT) for letter in "abcde"
    ]
    some = [sides[at] for at in order[:part]]
    partial = revision(record(ROOT, *some).entry, *some, action="link")
    merged = record(ROOT, *sides, partial)
    assert (merged.entry.content, merged.conflicts) == ("A\nB\nC\nD\nE", ())


def test_a_criss_cross_does_not_bring_back_a_replaced_line():
    left, right = revision("A\nb\nc\nd\ne", ROOT), revision("a\nb\nc\nd\nE", ROOT)
    one, other = revision("a\nb\nc\nd\nE", left, right), revision("A\nb\nc\nd\nZ", left, right)
    merged = record(ROOT, left, right, one, other)
    assert (merged.entry.content, merged.conflicts) == ("a\nb\nc\nd\nZ", ())


def test_a_long_chain_of_merges_is_read():
    revisions = [ROOT]
    for step in range(180):
        last = revisions[-1]
        sides = [revision(ROOT.entry, last, note=f"{side} {step}") for side in "ab"]
        revisions += [*sides, revision(ROOT.entry, *sides)]
    assert record(*revisions).entry == ROOT.entry


def test_equal_revisions_agree():
    merged = record(ROOT, revision("same", ROOT), revision("same", ROOT, by="observed"))
    assert (len(merged.heads), merged.entry.content, merged.conflicts) == (2, "same", ())


def test_an_edit_outlives_a_concurrent_delete():
    merged = record(ROOT, revision(None, ROOT, by="human", lamport=9), revision("edited", ROOT))
    assert (merged.deleted, merged.entry.content) == (False, "edited")


def test_an_agents_change_concurrent_with_a_confirmation_is_a_proposal():
    confirmed = revision(ROOT.entry, ROOT, by="human", action="confirm")
    merged = record(ROOT, confirmed, revision("a\nb\nc\nd\ne\nf", ROOT, lamport=99))
    assert (merged.entry.content, merged.vouchers) == (ROOT.entry.content, {confirmed.key})
    assert [(c.type, c.other.content) for c in merged.conflicts] == [
        (ConflictType.PROPOSAL, "a\nb\nc\nd\ne\nf")
    ]


def test_nobody_vouches_for_a_blend_of_two_corrections():
    sides = [revision(t, ROOT, by="human") for t in ("A\nb\nc\nd\ne", "a\nb\nc\nd\nE")]
    merged = record(ROOT, *sides)
    assert (merged.entry.content, merged.vouchers) == ("A\nb\nc\nd\nE", set())
    assert merged.protected


def test_a_person_who_adds_a_link_does_not_vouch():
    linked = revision(replace(ROOT.entry, tags=("x",)), ROOT, by="human", action="link")
    assert record(ROOT, linked).vouchers == set()


def test_missing_parents_are_passed_over():
    gap = revision("second", ROOT)
    last = revision("third", gap)
    assert record(last).entry.content == "third"
    with_gap = record(ROOT, last)
    assert with_gap.entry.content == "third"
    assert [conflict.other.content for conflict in with_gap.conflicts] == [ROOT.entry.content]
    assert record(ROOT, gap, last).conflicts == ()


def test_a_lone_tombstone_is_no_entry():
    assert record(revision(None, ROOT)) is None


def test_unknown_kinds_and_later_formats_are_never_heads():
    others = revision("poll", ROOT, kind="poll"), revision("future", ROOT, format=2)
    merged = record(ROOT, *others)
    assert (merged.heads, merged.entry.id) == ((ROOT.id,), ENTRY.id)
