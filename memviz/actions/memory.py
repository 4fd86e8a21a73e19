"""An open repository, and taking a view of its memory."""

import getpass
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from memviz.actions.discreet_judge import DiscreetJudge
from memviz.actions.view import View as View
from memviz.actions.view import look_up as look_up
from memviz.freshness.judge import Judge, Judgement
from memviz.freshness.reader import SourceReader
from memviz.git import queries
from memviz.git.checkout import find_checkout
from memviz.model import lifetimes, times
from memviz.model.access import ANY, Grant, grant_of
from memviz.model.conflict import Conflict
from memviz.model.entry import Entry, EntryId
from memviz.model.errors import Refusal
from memviz.model.kinds import is_core
from memviz.model.progress import Progress, silent, tracked
from memviz.model.record import Record
from memviz.model.revision import Actor, ActorKind
from memviz.model.roster import Roster
from memviz.model.states import Freshness
from memviz.recall.cache import storable
from memviz.recall.search import SearchIndex
from memviz.recall.served import Served
from memviz.review.conflicts import gather_conflicts
from memviz.review.detector import Detector
from memviz.store.access import AccessFile
from memviz.store.access_log import Access, AccessReader
from memviz.store.config import Config, read_values
from memviz.store.ephemeral import Ephemera, Held
from memviz.store.home import home
from memviz.store.identity import Identity
from memviz.store.store import Store
from memviz.store.user_settings import read_user_settings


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

    def reader_for(self, entry: Entry) -> SourceReader:
        """What the usual reader has read is cached on disk, by path."""
        return self._private_reader if entry.private else self.reader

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
            private_for_agents=any(s.entry.private for s in entries.values())
            and self._agents_read_private(),
        )

    def view_for(self, caller: lifetimes.Caller | None, view: View | None = None) -> View:
        """All that an agent may be told, of `view` or of the memory as it is now.

        With no caller, it is what an agent with no rules of its own may be told.
        """
        caller = caller or lifetimes.Caller(Actor(ActorKind.AGENT, ANY))
        grant, view = self.grant_for(caller.actor), view or self.view()
        if held := self.ephemeral_notes(caller.conversation):
            view = replace(view, entries={**view.entries, **held})
        return view.for_agents(caller.conversation, grant)

    def grant_for(self, actor: Actor) -> Grant:
        """It is read for each call, so that running servers follow a change at once."""
        if actor.kind != ActorKind.AGENT:
            return Grant()
        return grant_of(AccessFile(self.checkout).read_for_agents().rules, actor.name)

    def _agents_read_private(self) -> bool:
        try:
            return read_user_settings(self.user_settings).private_for_agents
        except Refusal:
            # Damaged settings allow nothing. `doctor` reports the damage.
            return False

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
        self.search.spare(storable({i: record.entry for i, record in alive.items()}))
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


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # A container's user often has no name.
        return "someone"
