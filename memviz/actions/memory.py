"""An open repository, and what its memory looks like at one moment."""

import getpass
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import TypeVar

from memviz.actions.discreet_judge import DiscreetJudge
from memviz.freshness.judge import Judge, Judgement
from memviz.freshness.reader import SourceReader
from memviz.git import queries
from memviz.git.checkout import find_checkout
from memviz.model import lifetimes, times
from memviz.model.checkpoint import is_foreign_checkpoint
from memviz.model.conflict import Conflict
from memviz.model.entry import Entry, EntryId
from memviz.model.errors import Problem, Refusal
from memviz.model.kinds import is_core
from memviz.model.progress import Progress, silent, tracked
from memviz.model.record import Record
from memviz.model.revision import Actor, ActorKind
from memviz.model.roster import Roster
from memviz.model.secrets import redact
from memviz.model.states import Freshness
from memviz.recall.search import SearchIndex
from memviz.recall.served import Served
from memviz.review.conflicts import gather_conflicts
from memviz.review.detector import Detector
from memviz.store.access_log import Access, AccessReader
from memviz.store.config import Config, read_values
from memviz.store.ephemeral import Ephemera, Held
from memviz.store.home import home
from memviz.store.identity import Identity
from memviz.store.store import Store
from memviz.store.user_settings import read_user_settings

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
    """Whatever can be a side of a conflict: the entries, unless locked, and those that are only
    proposed. Also the notes in the trash that are offered for keeping."""
    private_for_agents: bool = False

    def find(self, entry_id: str) -> Served:
        """An entry, in the trash or not."""
        return look_up({**self.trash, **self.entries}, entry_id)

    @property
    def here(self) -> dict[EntryId, Served]:
        """The entries, without the checkpoints of other branches."""
        entries = self.entries.items()
        return {i: s for i, s in entries if not is_foreign_checkpoint(s.entry, self.branch)}

    @property
    def next_end(self) -> datetime | None:
        """When the next note ends. No file changes then, so only a timer can tell."""
        spans = (served.entry.lifetime for served in self.entries.values())
        return min((lifetime.ends for lifetime in spans if lifetime), default=None)

    def for_agents(self, conversation: str = "") -> "View":
        """Without other conversations' notes and what is private, and with the secrets hidden that
        got into history before they could be recognised. Servers and hooks reach this through
        `Memory.view_for`."""
        foreign = {
            entry_id: served
            for entry_id, served in chain(self.reviewable.items(), self.trash.items())
            if served.entry.lifetime
            and (
                served.record.deleted
                or served.entry.lifetime.conversation not in ("", conversation)
            )
        }
        private = {
            entry_id: served
            for entry_id, served in chain(self.entries.items(), self.trash.items())
            if served.entry.private and (served.record.locked or not self.private_for_agents)
        }
        foreign |= private
        tainted = self.entries.keys() & {problem.purge for problem in self.problems}
        if not (foreign or tainted):
            return self

        def told(entries: Mapping[EntryId, Served]) -> dict[EntryId, Served]:
            kept = ((i, _unlinked(s, private)) for i, s in entries.items() if i not in foreign)
            return {i: _redacted(served) if i in tainted else served for i, served in kept}

        # A file is named after its entry's title.
        files = {served.file for served in foreign.values()}
        return replace(
            self,
            entries=told(self.entries),
            trash=told(self.trash),
            proposed=told(self.proposed),
            reviewable=told(self.reviewable),
            conflicts=tuple(c for c in self.conflicts if foreign.keys().isdisjoint(c.entries)),
            problems=tuple(problem for problem in self.problems if problem.path not in files),
        )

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
        self._private_reader = SourceReader(self.checkout)
        self._accesses = AccessReader()
        self.ephemera = Ephemera(clock)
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
        copies = self.store.layout().copies
        return DiscreetJudge(
            self.reader, self._private_reader, config.lifetime_days, self.clock(), copies
        )

    def view(self, progress: Progress = silent) -> View:
        """Catch up with the disk, and judge every entry against the files as they are now."""
        contents = self.store.read(progress)
        judge, keys = self.judge(contents.config), self.store.accepted_keys()
        roster = self.roster()
        now = self.clock()
        team = roster if roster.size > 1 else None
        conflicts = self.conflicts(contents.records, progress)
        involving = defaultdict(list)
        for conflict in conflicts:
            for entry_id in conflict.entries:
                involving[entry_id].append(conflict)
        entries, trash, proposed = {}, {}, {}
        for stored in tracked(contents.records.values(), "Checking sources", progress):
            record = _as_of(stored, now)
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
                pinned=is_core(record.entry) and not keys.isdisjoint(record.pinners),
                time_left=lifetimes.time_left(record.entry, now),
            )
            if trashed:
                trash[entry_id] = served
            elif record.unaccepted:
                proposed[entry_id] = served
            else:
                entries[entry_id] = served
        judge.finish()
        offers = _offers(entries, trash)
        readable = {i: served for i, served in entries.items() if not served.record.locked}
        return View(
            root=self.root,
            branch=self.checkout.branch(),
            exists=contents.exists,
            config=contents.config,
            entries=entries,
            trash=trash | offers,
            conflicts=tuple(conflicts),
            problems=(*contents.problems, *self.team.problems()),
            proposed=proposed,
            reviewable=readable | proposed | offers,
            private_for_agents=self._agents_read_private(),
        )

    def _agents_read_private(self) -> bool:
        try:
            return read_user_settings(self.user_settings).private_for_agents
        except Refusal:
            # Damaged settings allow nothing. Showing or changing them reports the damage.
            return False

    def view_for(self, caller: lifetimes.Caller | None) -> View:
        """All that an agent may be told. Whatever is served to one comes from here.

        With no caller, it is what any agent may be told.
        """
        conversation = caller.conversation if caller else ""
        view = self.view().for_agents(conversation)
        held = self.ephemeral_notes(conversation)
        return replace(view, entries={**view.entries, **held}) if held else view

    def ephemeral_notes(self, conversation: str | None = None) -> dict[EntryId, Served]:
        """Those that this process holds. `view` has only what is stored."""
        now = self.clock()
        return {i: _served(held, now) for i, held in self.ephemera.notes(conversation).items()}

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
        now = self.clock()
        alive = {i: r for i, r in records.items() if not (_as_of(r, now).deleted or r.locked)}
        entries = {i: record.entry for i, record in alive.items() if not record.entry.lifetime}
        cache = self.store.layout().local if records else None
        waiting = {i: r for i, r in records.items() if r.unaccepted and not r.rejected}
        clashes = self._detector.clashes(entries, cache, progress)
        private = {i: alive.pop(i) for i in list(alive) if alive[i].entry.private}
        # A conflict across the two would tell agents of what is private, and settling it would
        # carry those words into the open.
        return [
            conflict
            for among, proposed in ((alive, waiting), (private, {}))
            for conflict in gather_conflicts(
                among, [c for c in clashes if all(e in among for e in c.entries)], proposed
            )
        ]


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


def _as_of(record: Record, now: datetime) -> Record:
    """A note whose time is up is in the trash, though nothing was written to put it there."""
    lifetime = record.entry.lifetime
    if record.deleted or not lifetime or now < lifetime.ends:
        return record
    return replace(
        record, deleted=True, removal=lifetimes.ENDED, updated=lifetime.ends, conflicts=()
    )


def _offers(
    entries: Mapping[EntryId, Served], trash: Mapping[EntryId, Served]
) -> dict[EntryId, Served]:
    """A conversation has ended once none of its notes is left."""
    ended = {
        entry_id: served
        for entry_id, served in trash.items()
        if served.record.removal == lifetimes.ENDED
        and lifetimes.is_worth_keeping(served.entry, served.times_served)
    }
    if not ended:
        return {}
    going_on = {lifetimes.conversation_of(served.entry) for served in entries.values()} - {""}
    kept = lifetimes.consolidated(served.entry for served in entries.values())
    return {
        entry_id: replace(served, offered=True)
        for entry_id, served in ended.items()
        if entry_id not in kept and lifetimes.conversation_of(served.entry) not in going_on
    }


def _served(held: Held, now: datetime) -> Served:
    entry = held.entry
    record = Record(
        entry=entry,
        heads=(),
        deleted=False,
        author=held.author,
        written=entry.checked,
        updated=entry.checked,
        vouchers=frozenset(),
        protected=False,
        corrected=False,
        conflicts=(),
    )
    return Served(
        record=record,
        freshness=Freshness.FRESH,
        note=None,
        confidence=entry.confidence,
        confirmed=False,
        file=None,
        last_accessed=None,
        times_served=held.times_served,
        time_left=lifetimes.time_left(entry, now),
    )


def _unlinked(served: Served, hidden: Mapping[EntryId, Served]) -> Served:
    entry = served.entry
    links = tuple(link for link in entry.links if link.target not in hidden)
    if links == entry.links:
        return served
    return replace(served, record=replace(served.record, entry=replace(entry, links=links)))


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
