"""Carrying out the purges that history holds, in an order that a crash cannot undo.

The purge revision is written first, like any other. Then go the entry's file, its lines in the
packs, the caches and the index, and its lines in the mirror and the backups. The index notes last
that this is done, so an interrupted purge is taken up again, as is one whose entry a pack has
brought back.
"""

from collections.abc import Callable, Iterator, Set

from memviz.disk import describe
from memviz.model.entry import EntryId
from memviz.model.errors import Problem
from memviz.model.purge import is_purged
from memviz.model.revision import Kind, Revision
from memviz.model.secrets import find_secret
from memviz.store.backups import Backups
from memviz.store.erasing import Erasure
from memviz.store.index import Index
from memviz.store.layout import HISTORY, Layout
from memviz.store.mirror import Mirror
from memviz.store.work_tree import WorkTree

_ERASED = "erased"
_IN_MIRROR = "purged but mirrored"
_IN_BACKUPS = "purged but backed up"


class Purges:
    """The purges during one visit to the store."""

    def __init__(
        self,
        layout: Layout,
        index: Index,
        tree: WorkTree,
        mirror: Mirror,
        accepted: Callable[[], Set[str]],
    ) -> None:
        self._layout = layout
        self._index = index
        self._tree = tree
        self._mirror = mirror
        self._accepted = accepted
        self.entries: frozenset[EntryId] = frozenset()
        """Those with a purge that is believed, as of the last `follow`."""
        self.problem: Problem | None = None
        self._due = Erasure({})

    def follow(self) -> None:
        """Find what is purged, and what of that is still to be erased."""
        claims = self._index.purge_claims()
        accepted = self._accepted() if claims else frozenset[str]()
        histories = {entry: self._index.history(entry) for entry, key in claims if key in accepted}
        self.entries = frozenset(e for e in histories if is_purged(histories[e], accepted))
        erased = set(self._index.get(_ERASED) or ())
        self._due = Erasure(
            {
                entry: histories[entry]
                for entry in self.entries
                if entry not in erased
                or any(revision.kind != Kind.PURGE for revision in histories[entry].revisions)
            }
        )

    def hide(self) -> None:
        """Where nothing can be written, they are at least not served."""
        self._index.erase(self._due.entries)

    def erase(self, *, on_request: bool = False) -> bool:
        """Whether there was work. A file that differs from history goes only `on_request`."""
        due, index, layout = self._due, self._index, self._layout
        if not due.entries:
            self._clean_copies(due)
            return False
        due.from_nodes(layout.root, self._tree.paths(), only_leftovers=not on_request)
        self._tree.remove(due.entries)
        due.from_packs(layout.root)
        index.erase(due.entries)
        cited = {digest for digest in due.source_hashes if index.entries_saying([digest])}
        due.from_local(layout, self.entries, cited)
        # What was wrong with other tools' notes is kept with their titles.
        index.put("foreign", None)
        index.put(_ERASED, sorted(self.entries))
        for key in _IN_MIRROR, _IN_BACKUPS:
            index.put(key, sorted({*due.entries, *(index.get(key) or ())}))
        self._clean_copies(due)
        return True

    def called_for(self) -> Iterator[Problem]:
        """The entries with a secret in their history. Paths are relative to the store."""
        found = self._index.secrets()
        records, files = self._index.records(), self._tree.paths() if found else {}
        for entry, (pack, kind) in found.items():
            # A file is named after its title, in a spelling that would no longer be recognised.
            safe = (
                entry in files and entry in records and not find_secret(records[entry].entry.title)
            )
            message = f"The history of {entry} holds {kind}. Revoke that, and purge the entry."
            yield Problem(files[entry] if safe else pack, message, purge=entry)

    def _clean_copies(self, due: Erasure) -> None:
        layout, self.problem = self._layout, None
        for key, erase, place in (
            (_IN_BACKUPS, self._erase_backups, str(layout.backups)),
            (_IN_MIRROR, self._mirror.erase, layout.owner.relative(layout.mirror or layout.root)),
        ):
            if not (waiting := self._index.get(key)):
                continue
            # An agent's sandbox may make either read-only, which must not hold up the rest.
            try:
                if earlier := set(waiting) - due.entries:
                    erase(Erasure({e: self._index.history(e) for e in earlier}))
                if due.entries:
                    erase(due)
            except OSError as error:
                self.problem = Problem(
                    place,
                    "A purged entry is still in this copy of history, since memviz could not write "
                    f"{describe(error)}. Allow writing there, and it is erased at the next look.",
                )
            else:
                self._index.put(key, [])

    def _erase_backups(self, erasure: Erasure) -> None:
        purges: dict[bool, list[Revision]] = {True: [], False: []}
        for entry in sorted(erasure.entries):
            found = [r for r in self._index.history(entry).revisions if r.kind == Kind.PURGE]
            purges[True] += found
            if any(pack.startswith(HISTORY[False]) for pack in self._index.packs_of(entry)):
                purges[False] += found
        backups = Backups(self._layout)
        backups.keep_purges(purges)
        backups.erase(erasure)
