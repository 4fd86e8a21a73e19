"""Finding earlier conflicts among those that are open now."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from memviz.model.conflict import Conflict
from memviz.model.entry import EntryId


class Successors:
    def __init__(self, conflicts: Sequence[Conflict]) -> None:
        self._conflicts = conflicts
        self._by_id = {conflict.id: conflict for conflict in conflicts}
        self._about: dict[EntryId, list[int]] = defaultdict(list)
        for at, conflict in enumerate(conflicts):
            for entry in conflict.entries:
                self._about[entry].append(at)

    def of(self, earlier: Conflict) -> Conflict | None:
        """The conflict as it stands. One between entries takes a new id when a text changes."""
        if earlier.id in self._by_id:
            return self._by_id[earlier.id]
        shared = Counter(at for entry in earlier.entries for at in self._about.get(entry, ()))
        return next((self._conflicts[at] for at in sorted(shared) if shared[at] > 1), None)
