"""Passing one verdict on many proposals, as one write with one Undo."""

from collections.abc import Iterable, Sequence

from memviz.actions.conflicts import accept_version, settle_versions
from memviz.actions.memory import Memory
from memviz.actions.writer import Writer, write
from memviz.actions.writing import Seen
from memviz.model.conflict import Choice, Conflict, ConflictType, VersionConflict
from memviz.model.entry import Entry, EntryId
from memviz.model.errors import Refusal
from memviz.store.batch import Change


def independent_proposals(conflicts: Iterable[Conflict]) -> list[VersionConflict]:
    """The first for each entry. Another was made without regard to it, and would undo it."""
    firsts: dict[EntryId, VersionConflict] = {}
    for conflict in conflicts:
        if isinstance(conflict, VersionConflict) and conflict.type is ConflictType.PROPOSAL:
            firsts.setdefault(conflict.entry_id, conflict)
    return list(firsts.values())


def settle_proposals(
    memory: Memory, proposals: Sequence[VersionConflict], *, accept: bool, seen: Seen
) -> Change:
    """All of them or, if one has changed since it was shown, none."""
    if not proposals or len(independent_proposals(proposals)) < len(proposals):
        raise Refusal("Choose one proposal or more, and only one for each entry.")
    choice = Choice.ACCEPT if accept else Choice.REJECT

    def fill(writer: Writer) -> Entry:
        for proposal in proposals:
            record = settle_versions(writer.batch, proposal, choice, seen)
            if accept:
                accept_version(writer.batch, record, proposal, None)
        return record.entry

    return write(memory, memory.person(), fill).change
