"""Which revisions a store holds, for comparing it with another."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from memviz.model.entry import EntryId
from memviz.model.record import Record
from memviz.model.revision import RevisionId


@dataclass(frozen=True, slots=True, kw_only=True)
class Holdings:
    ids: Set[RevisionId]
    shared: Mapping[RevisionId, tuple[EntryId, str]]
    """Those outside `personal/`, each with its entry and its key."""
    records: Mapping[EntryId, Record]
    personal: Set[EntryId]
    """The entries that are personal now, whatever they once were."""
    purged: Set[EntryId]
    tainted: Set[EntryId]
    """The entries with a secret in their history."""
