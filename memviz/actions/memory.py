"""An open repository, and what its memory looks like at one moment."""

import getpass
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

from memviz.freshness.judge import Judge, Judgement
from memviz.freshness.reader import SourceReader
from memviz.git import queries
from memviz.git.checkout import find_checkout
from memviz.model import times
from memviz.model.checkpoint import is_foreign_checkpoint
from memviz.model.conflict import Conflict
from memviz.model.entry import Entry, EntryId
from memviz.model.errors import Problem, Refusal
from memviz.model.progress import Progress, silent, tracked
from memviz.model.record import Record
from memviz.model.revision import Actor, ActorKind
from memviz.model.roster import Roster
from memviz.model.secrets import redact
from memviz.recall.search import SearchIndex
from memviz.recall.served import Served
from memviz.review.conflicts import gather_conflicts
from memviz.review.detector import Detector
from memviz.store.access_log import Access, AccessReader
from memviz.store.config import Config, read_values
from memviz.store.home import home
from memviz.store.identity import Identity
from memviz.store.store import Store

T = TypeVar("T")


@dataclass(frozen=True, slots=True, kw_only=True)
class View:
    """Plain values throughout, so it can be handed from one thread to another."""

    root: Path
    branch: str | None
    exists: bool
    config: Config
    entries: Mapping[EntryId, Served]
    trash: Mapping[EntryId, Served]
    conflicts: tuple[Conflict, ...]
    problems: tuple[Problem, ...]
    proposed: Mapping[EntryId, Served]
    """New entries that wait for a person to accept them. Agents are never told these."""
    reviewable: Mapping[EntryId, Served] = field(compare=False)
    """Whatever can be a side of a conflict: the entries, and those that are only proposed."""

    def find(self, entry_id: str) -> Served:
        """An entry, in the trash or not."""
        return look_up({**self.trash, **self.entries}, entry_id)

    @property
    def here(self) -> dict[EntryId, Served]:
        """The entries, without the checkpoints of other branches."""
        entries = self.entries.items()
        return {i: s for i, s in entries if not is_foreign_checkpoint(s.entry, self.branch)}

    def for_agents(self) -> "View":
        """With the secrets hidden that got into history before they could be recognised."""
        tainted = self.entries.keys() & {problem.purge for problem in self.problems}
        hidden = {entry: _redacted(self.entries[entry]) for entry in tainted}
        return replace(self, entries={**self.entries, **hidden}) if hidden else self

    def find_conflict(self, name: str) -> Conflict:
        """An open conflict, by its id or the start of that."""
        start = f"conflict-{name.removeprefix('conflict-')}"
        found = [conflict for conflict in self.conflicts if conflict.id.startswith(start)]
        if len(found) != 1 or len(start) < len("conflict-abcd"):
            raise Refusal(
                f"No open conflict has the id “{name[:200]}”. It may have been settled, or one of "
                "its entries changed. List the conflicts to see their ids."
            )
        return found[0]


class Memory:
    """Safe to share between threads. Opening it reads nothing and creates nothing."""

    def __init__(self, folder: Path, *, clock: Callable[[], datetime] = times.now) -> None:
        self.checkout = find_checkout(folder)
        self.clock = clock
        self.reader = SourceReader(self.checkout)
        self.identity = Identity(home())
        self.store = Store(self.reader, self.identity, clock)
        self.team = self.store.team
        self._accesses = AccessReader()
        self.search = SearchIndex()
        self._detector = Detector(self.search)
        self.user_settings = home() / "settings.toml"

    @property
    def root(self) -> Path:
        return self.checkout.root

    def person(self) -> Actor:
        name = read_values(self.user_settings).get("name") or queries.user_name(self.checkout)
        return Actor(ActorKind.HUMAN, str(name or _login_name()))

    def roster(self) -> Roster:
        try:
            team = self.team.read()
        except Refusal:
            # A view lists the damage among its problems.
            return Roster(self.identity.own_keys(), {}, {})
        return Roster(self.identity.own_keys(), team.accepted, team.revoked)

    def judge(self, config: Config) -> Judge:
        return Judge(self.reader, config.lifetime_days, self.clock(), self.store.layout().copies)

    def view(self, progress: Progress = silent) -> View:
        """Catch up with the disk, and judge every entry against the files as they are now."""
        contents = self.store.read(progress)
        judge, keys = self.judge(contents.config), self.store.accepted_keys()
        roster = self.roster()
        team = roster if roster.size > 1 else None
        conflicts = self.conflicts(contents.records, progress)
        involving = defaultdict(list)
        for conflict in conflicts:
            for entry_id in conflict.entries:
                involving[entry_id].append(conflict)
        entries, trash, proposed = {}, {}, {}
        for record in tracked(contents.records.values(), "Checking sources", progress):
            if record.rejected:
                continue
            entry_id = record.entry.id
            trashed = record.deleted and not record.unaccepted
            judgement = Judgement((), record.entry.confidence) if trashed else judge.judge(record)
            use = contents.accessed.get(entry_id)
            served = Served(
                record=record,
                freshness=judgement.freshness,
                note=judgement.note,
                headline=judgement.headline,
                suggestion=judgement.suggestion,
                confidence=judgement.confidence,
                confirmed=not keys.isdisjoint(record.vouchers),
                file=contents.files.get(entry_id),
                last_accessed=use.last if use else None,
                times_served=use.times if use else 0,
                moved_to=tuple(f.moved_to for f in judgement.findings if f.moved_to),
                conflicts=tuple(involving.get(entry_id, ())),
                roster=team,
            )
            if trashed:
                trash[entry_id] = served
            elif record.unaccepted:
                proposed[entry_id] = served
            else:
                entries[entry_id] = served
        judge.finish()
        return View(
            root=self.root,
            branch=self.checkout.branch(),
            exists=contents.exists,
            config=contents.config,
            entries=entries,
            trash=trash,
            conflicts=tuple(conflicts),
            problems=(*contents.problems, *self.team.problems()),
            proposed=proposed,
            reviewable=entries | proposed,
        )

    def accesses(self) -> tuple[Access, ...]:
        """What agents have done lately, the oldest first."""
        return self._accesses.read(self.store.layout().local)

    def closest(self, view: View, entry: Entry) -> list[Served]:
        entries = {served.id: served.entry for served in view.entries.values()}
        cache = self.store.layout().local if view.exists else None
        return [view.entries[found] for found in self.search.closest(entry, entries, cache)]

    def conflicts(
        self, records: Mapping[EntryId, Record], progress: Progress = silent
    ) -> list[Conflict]:
        alive = {i: record for i, record in records.items() if not record.deleted}
        entries = {i: record.entry for i, record in alive.items()}
        cache = self.store.layout().local if records else None
        waiting = {i: r for i, r in records.items() if r.unaccepted and not r.rejected}
        return gather_conflicts(alive, self._detector.clashes(entries, cache, progress), waiting)


def look_up(entries: Mapping[EntryId, T], entry_id: str) -> T:
    if entry_id in entries:
        return entries[EntryId(entry_id)]
    close: list[str] = [known for known in entries if len(entry_id) > 3 and entry_id in known]
    close = close or get_close_matches(EntryId(entry_id[:200]), entries, n=1, cutoff=0.85)
    hint = f"Did you mean {close[0]}?" if len(close) == 1 else "Search or list the entries for it."
    raise Refusal(f"There is no entry with the id “{entry_id[:200]}”. {hint}")


def live(records: Mapping[EntryId, Record], entry_id: str) -> Record:
    record = accepted(records, entry_id)
    if record.deleted:
        raise Refusal(
            f"“{record.entry.title}” ({entry_id}) is in the trash. A person can restore it."
        )
    return record


def accepted(records: Mapping[EntryId, Record], entry_id: str) -> Record:
    """An entry, in the trash or not. Agents read the refusals, so these quote no proposal."""
    record = look_up(records, entry_id)
    if record.rejected:
        raise Refusal(f"{entry_id} was proposed, and a person said no. There is no such entry.")
    if record.unaccepted:
        raise Refusal(
            f"{entry_id} is only proposed, as {record.conflicts[0].id}. A person can accept or "
            "reject it, and an agent can store it again under the same topic and title."
        )
    return record


def live_or_proposed(records: Mapping[EntryId, Record], entry_id: str) -> Record:
    record = look_up(records, entry_id)
    return record if record.unaccepted and not record.rejected else live(records, entry_id)


def _redacted(served: Served) -> Served:
    title, content = map(redact, served.entry.text)
    entry = replace(served.entry, title=title, content=content, phrasings=())
    return replace(served, record=replace(served.record, entry=entry), suggestion=None)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # A container's user often has no name.
        return "someone"
