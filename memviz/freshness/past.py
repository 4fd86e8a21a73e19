"""How a source stood on earlier days, by checking its evidence against each day's last commit.

The rules are those for today's files. What git does not hold is not known: edits before they were
committed, and other branches. Nor is a definition followed into another file.
"""

import posixpath
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import cache, lru_cache
from itertools import accumulate

from memviz.freshness.anchors import digest_of
from memviz.freshness.changes import Comparison
from memviz.freshness.check_group import within
from memviz.freshness.claims.wording import Wording
from memviz.freshness.corrections import misplaces
from memviz.freshness.evidence import Evidence, from_json
from memviz.freshness.look import Look
from memviz.freshness.outline.document import Document
from memviz.freshness.paths import cited_lines, fixed_part, is_glob, selects, split_lines
from memviz.freshness.reader import FOLDER, Reading, SourceReader, content_hash, parse
from memviz.git import queries
from memviz.git.blobs import Blobs
from memviz.git.checkout import Checkout
from memviz.git.timeline import FileChange, Step
from memviz.model.entry import Entry, Source
from memviz.model.states import Freshness

Turn = tuple[date, Freshness]
"""How something stood from the end of this day on."""


def day_of(moment: datetime) -> date:
    return moment.astimezone().date()


class SourcePast:
    """It keeps nothing on disk, so private entries may be asked about too."""

    def __init__(self, checkout: Checkout, steps: Sequence[Step], blobs: Blobs) -> None:
        self._checkout = checkout
        self._look = _OldLook(checkout, blobs)
        # Clocks differ, but no commit was on the branch before its parent.
        self._times = list(accumulate((step.time for step in steps), max))
        self._days = list(map(day_of, self._times))
        self._numbers = {step.commit: number for number, step in enumerate(steps)}
        self._changes: dict[str, list[tuple[int, FileChange]]] = defaultdict(list)
        for number, step in enumerate(steps):
            for change in step.changes:
                self._changes[change.path].append((number, change))
                if change.moved_to:
                    arrival = FileChange(change.moved_to, None, change.after)
                    self._changes[change.moved_to].append((number, arrival))
        self._committed = cache(lambda: queries.in_head(checkout, ["."]))
        self._group = cache(self._find_group)

    def turns(self, entry: Entry, source: Source, cited: datetime) -> list[Turn]:
        """Oldest first, for a source cited at this moment. Before the first, it is fresh."""
        path, commit = split_lines(source.path)[0], source.evidence.get("commit")
        after = self._numbers.get(commit, -1) + 1 if isinstance(commit, str) else 0
        start = max(after, bisect_left(self._times, cited))
        is_group = source.evidence.get("hash") == FOLDER
        if not self._since(path, start) and self._is_long_gone(path, source):
            return [(day_of(cited), Freshness.BROKEN)]
        if not (is_group or self._since(path, start)):
            return []
        wording = Wording("", "") if entry.pointer else Wording(*entry.text)
        evidence = from_json(source.evidence)
        if is_group:
            return self._of_group(wording, path, evidence, start)
        return self._of_file(wording, source.path, evidence, start)

    def _since(self, path: str, start: int) -> list[tuple[int, FileChange]]:
        changes = self._changes.get(path, [])
        return changes[bisect_left(changes, start, key=lambda pair: pair[0]) :]

    def _is_long_gone(self, path: str, source: Source) -> bool:
        """An imported entry may name a file that was deleted before the import."""
        named = source.evidence.get("named") and not source.evidence.get("absent")
        if not named or (self._checkout.root / path).exists():
            return False
        return path not in self._committed() and not self._group(path)[0]

    def _of_file(self, wording: Wording, source: str, evidence: Evidence, start: int) -> list[Turn]:
        path = split_lines(source)[0]
        if not (changes := self._since(path, start)):
            return []
        states = {self._days[n]: (home, blob) for n, home, blob in self._versions(path, start)}
        turns = [
            (day, self._judge(wording, source, evidence, *state)) for day, state in states.items()
        ]
        holding = next((n for n, (_, state) in enumerate(turns) if state.holds), 0)
        # What was cited on a branch, or uncommitted, is not disproved by the files before it came.
        if holding and not self._judge(wording, source, evidence, path, changes[0][1].before).holds:
            return turns[holding:]
        return turns

    def _versions(self, path: str, start: int) -> Iterator[tuple[int, str, str | None]]:
        """Each step that changed a file, with its name and its content after that."""
        while changes := self._since(path, start):
            for number, change in changes:
                yield number, change.moved_to or path, change.after
                start = number + 1
                if change.moved_to:
                    path = change.moved_to
                    break

    def _judge(
        self, wording: Wording, source: str, evidence: Evidence, home: str, blob: str | None
    ) -> Freshness:
        look, path = self._look, split_lines(source)[0]
        if not blob:
            return Freshness.FRESH if evidence.absent else Freshness.BROKEN
        if home != path and misplaces(wording, path, home):
            return Freshness.STALE
        look.blob = blob
        digest = look.read(home).hash
        if not (digest and evidence.hash):
            return Freshness.DRIFTED
        if digest == evidence.hash or self._has_form(home, evidence):
            return Freshness.FRESH if home == path else Freshness.DRIFTED
        changes = Comparison(look, wording, path, evidence, home).changes(cited_lines(source))
        return Freshness.DRIFTED if all(change.holds for change in changes) else Freshness.STALE

    def _has_form(self, path: str, evidence: Evidence) -> bool:
        document = self._look.document(path)
        return document is not None and digest_of(document.tokens) == evidence.form

    def _of_group(
        self, wording: Wording, source: str, evidence: Evidence, start: int
    ) -> list[Turn]:
        remains, changes = self._group(source)
        if not (changes := changes[bisect_left(changes, start, key=lambda pair: pair[0]) :]):
            return []
        parts = [
            self._of_file(wording, path, within(evidence, member), start)
            for path, member in evidence.members.items()
        ]
        only_exists = not evidence.form and (evidence.named or not evidence.commit)
        # The first commit may bring the very edits that were cited before they were committed.
        later = (pair for pair in changes if not evidence.uncommitted or pair[0] > changes[0][0])
        real = (number for number, change in later if not self._is_layout(change))
        if not only_exists and (number := next(real, None)) is not None:
            apart = evidence.anchors == () and evidence.words == wording.digest
            parts.append([(self._days[number], Freshness.DRIFTED if apart else Freshness.STALE)])
        if not remains:
            number, last = changes[-1]
            state = Freshness.DRIFTED if last.moved_to else Freshness.BROKEN
            parts.append([(self._days[number], state)])
        return worst_of(parts)

    def _find_group(self, source: str) -> tuple[bool, list[tuple[int, FileChange]]]:
        """Whether a folder or glob still has a committed file, and all changes to its files."""
        base = fixed_part(source)
        prefix = f"{base}/" if base else ""

        def takes_in(path: str) -> bool:
            return path.startswith(prefix) and (not is_glob(source) or selects(source, path))

        changes = [pair for path in filter(takes_in, self._changes) for pair in self._changes[path]]
        return any(map(takes_in, self._committed())), sorted(changes, key=lambda pair: pair[0])

    def _is_layout(self, change: FileChange) -> bool:
        if change.moved_to or not (change.before and change.after):
            return False
        one, other = (self._look.parsed(b, change.path) for b in (change.before, change.after))
        return one is not None and other is not None and one.tokens == other.tokens


def state_on(turns: Sequence[Turn], day: date) -> Freshness:
    at = bisect_right(turns, day, key=lambda turn: turn[0])
    return turns[at - 1][1] if at else Freshness.FRESH


def worst_of(parts: Sequence[Sequence[Turn]]) -> list[Turn]:
    """The most severe state of the parts, on each day on which that changes."""
    turns: list[Turn] = []
    for day in sorted({day for part in parts for day, _ in part}):
        state = max((state_on(part, day) for part in parts), key=lambda one: one.severity)
        if state is not state_on(turns, day):
            turns.append((day, state))
    return turns


class _OldLook(Look):
    """A checkout that holds just one file, in the version `blob`."""

    def __init__(self, checkout: Checkout, blobs: Blobs) -> None:
        super().__init__(SourceReader(checkout))
        self.blob = ""
        self.files_with = cache(lambda word: [])
        self.changed_since = cache(lambda commit: None)
        self._bytes = lru_cache(maxsize=256)(blobs.read)
        self._hash = cache(self._take_hash)
        self.parsed = lru_cache(maxsize=256)(self._parse_blob)

    def depend_on(self, path: str) -> None:
        """The past does not change."""

    def depend_on_git(self) -> None:
        """The past does not change."""

    def read(self, path: str) -> Reading:
        return Reading(self._hash(self.blob))

    def document(self, path: str) -> Document | None:
        return self.parsed(self.blob, path)

    def cited_document(self, path: str, evidence: Evidence) -> Document | None:
        name = f"{evidence.commit}:{path}"
        found = evidence.commit and self._hash(name) == evidence.hash
        return self.parsed(name, path) if found else None

    def _take_hash(self, name: str) -> str | None:
        data = self._bytes(name)
        return None if data is None else content_hash(data)

    def _parse_blob(self, name: str, path: str) -> Document | None:
        data = self._bytes(name)
        return None if data is None else parse(posixpath.basename(path), data)
