"""An open repository, and taking a view of its memory."""

import getpass
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from memviz.actions.discreet_judge import DiscreetJudge
from memviz.actions.view import View as View
from memviz.actions.view import look_up as look_up
from memviz.actions.viewing import Moment, Viewer, as_of
from memviz.freshness.judge import Judge
from memviz.freshness.reader import SourceReader
from memviz.git import queries
from memviz.git.checkout import find_checkout
from memviz.model import lifetimes, times
from memviz.model.access import ANY, Grant, grant_of
from memviz.model.conflict import Conflict
from memviz.model.entry import Entry, EntryId
from memviz.model.errors import Refusal
from memviz.model.progress import Progress, silent
from memviz.model.record import Record
from memviz.model.revision import Actor, ActorKind
from memviz.model.roster import Roster
from memviz.model.states import Freshness
from memviz.model.table import Table
from memviz.recall.search import SearchIndex
from memviz.recall.served import Served, entry_of, is_private
from memviz.review.open_conflicts import OpenConflicts
from memviz.store.access import AccessFile
from memviz.store.access_log import Access, AccessReader
from memviz.store.config import Config, read_values
from memviz.store.ephemeral import Ephemera, Held
from memviz.store.home import home
from memviz.store.identity import Identity
from memviz.store.layout import Layout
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
        self._conflicts = OpenConflicts(self.search)
        self._viewer = Viewer(self.checkout.root)
        self._viewing = threading.Lock()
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

    def judge(self, config: Config, layout: Layout | None = None) -> Judge:
        copies = (layout or self.store.layout()).copies
        return DiscreetJudge(
            self.reader, self._private_reader, config.lifetime_days, self.clock(), copies
        )

    def view(self, progress: Progress = silent) -> View:
        """Catch up with the disk, and judge every entry against the files as they are now."""
        with self._viewing:
            contents, viewer, roster = self.store.read(progress), self._viewer, self.roster()
            keys, team = self.store.accepted_keys(), roster if roster.size > 1 else None
            moment = Moment(contents=contents, keys=keys, team=team, now=self.clock())
            viewer.follow(moment)
            cache = contents.layout.local if contents.records else None
            conflicts = self._conflicts.among(viewer.records, cache, progress)
            judge = partial(self.judge, contents.config, contents.layout)
            viewer.serve(moment, judge, conflicts, progress)
            entries, trash, proposed = viewer.entries, viewer.trash, viewer.proposed
            offers = viewer.offers()
        private = entries.pick(entries.where(is_private))
        locked = (served.id for served in private if served.record.locked)
        return View(
            root=self.root,
            branch=self.checkout.branch(),
            exists=contents.exists,
            config=contents.config,
            entries=entries,
            trash=trash.changed(offers),
            conflicts=conflicts,
            problems=(*contents.problems, *self.team.problems()),
            proposed=proposed,
            reviewable=entries.without(locked).changed({**proposed, **offers}),
            private_for_agents=bool(private) and self._agents_read_private(),
        )

    def view_for(self, caller: lifetimes.Caller | None, view: View | None = None) -> View:
        """All that an agent may be told, of `view` or of the memory as it is now.

        With no caller, it is what an agent with no rules of its own may be told.
        """
        caller = caller or lifetimes.Caller(Actor(ActorKind.AGENT, ANY))
        grant, view = self.grant_for(caller.actor), view or self.view()
        if held := self.ephemeral_notes(caller.conversation):
            view = replace(view, entries=view.entries.changed(held))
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
        cache = self.store.layout().local if view.exists else None
        found = self.search.closest(entry, view.entries.mapped(entry_of), cache)
        return [view.entries[entry_id] for entry_id in found]

    def conflicts(
        self, records: Mapping[EntryId, Record], progress: Progress = silent
    ) -> list[Conflict]:
        now, cache = self.clock(), self.store.layout().local if records else None
        current = Table((i, as_of(record, now)) for i, record in records.items())
        return list(self._conflicts.among(current, cache, progress))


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
