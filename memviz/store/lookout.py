"""What may have changed in a store since this process last caught up with it."""

import os
from collections.abc import Iterable, Set
from pathlib import Path

from memviz.model.entry import EntryId
from memviz.model.record import Record
from memviz.model.table import Table
from memviz.sentry import Sentry
from memviz.store.index import Index
from memviz.store.index_rows import FileRow
from memviz.store.layout import HISTORY, NODES, Layout

_OURS = tuple(f"{folder}/" for folder in (*NODES.values(), *HISTORY.values()))


class Lookout:
    """It outlives the visits, and is used by one at a time."""

    def __init__(self) -> None:
        # As they were when the entry files were last all in step.
        self._records: Table[EntryId, Record] = Table()
        self._filed: Table[EntryId, FileRow] = Table()
        self._sentry = Sentry()
        self._watching: tuple[Layout, object] | None = None
        self._paths: set[str] | None = None

    def suspects(self, layout: Layout, era: object) -> Set[str] | None:
        """The packs and entry files to look at, relative to the store. None for all of them.

        They stay suspects until `settle`, so a visit that fails loses none.
        """
        if self._watching != (layout, era):
            self._watching, self._paths = (layout, era), None
            self._sentry.distrust()
        changes = self._sentry.changes(layout.root)
        if changes is None:
            self._paths = None
            if self._sentry.watch(str(layout.owner.root)):
                self._watch_below(layout, str(layout.memory))
            else:
                self._sentry.distrust()
        for path in changes or ():
            self._suspect(layout, path)
        return self._paths

    def stirred(self, index: Index) -> set[EntryId]:
        """The entries whose history, or whose file as the index knows it, has changed since."""
        return index.records().differing(self._records) | index.filed().differing(self._filed)

    def settle(self, index: Index, still: Iterable[str] | None) -> None:
        """The suspects have been looked at. `still` are the next ones, or None for all."""
        self._records, self._filed = index.records(), index.filed()
        self._paths = None if still is None else set(still)

    def distrust(self) -> None:
        self._paths = None

    def _suspect(self, layout: Layout, path: str) -> None:
        if not Path(path).is_relative_to(layout.memory):
            return
        found = [path, *self._watch_below(layout, path)] if os.path.isdir(path) else [path]
        if self._paths is not None:
            relative = (one.removeprefix(f"{layout.root}/") for one in found)
            self._paths.update(one for one in relative if one.startswith(_OURS))

    def _watch_below(self, layout: Layout, folder: str) -> list[str]:
        """Returns the files that are there already."""
        if folder == str(layout.local):
            return []
        try:
            if not self._sentry.watch(folder):
                raise OSError(0, "it cannot be watched", folder)
            with os.scandir(folder) as listing:
                children = [(one.path, one.is_dir(follow_symlinks=False)) for one in listing]
        except OSError:
            # Looking at everything finds what is there, or says why it cannot be read.
            self._paths = None
            self._sentry.distrust()
            return []
        below = (self._watch_below(layout, path) if is_dir else [path] for path, is_dir in children)
        return [path for paths in below for path in paths]
