"""Histories of any shape: forks by one key, gaps, and Lamport times that lie."""

from dataclasses import replace

from hypothesis import strategies as st

from tests.revisions import revision

_BLANK = revision("Text.")


@st.composite
def histories(draw):
    """Parents first. The revisions are not signed."""
    revisions = []
    for number in range(draw(st.integers(1, 14))):
        versions = [one.id for one in revisions if one.can_be_head]
        parents = draw(st.lists(st.sampled_from([*versions, "missing"]), max_size=3, unique=True))
        revisions.append(
            replace(
                _BLANK,
                id=f"r{number}",
                kind=draw(st.sampled_from(["snapshot", "snapshot", "tombstone", "vote"])),
                key=draw(st.sampled_from("abc")),
                lamport=draw(st.integers(0, 20)),
                parents=tuple(parents),
            )
        )
    return revisions
