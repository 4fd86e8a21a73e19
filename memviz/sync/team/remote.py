"""A git remote, as the other side of an exchange."""

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from memviz.disk import describe
from memviz.git.depot import Address, Denied, Depot, DepotDamaged, LostRace
from memviz.git.remote_run import Patience
from memviz.git.run import GitError
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.progress import Progress
from memviz.model.revision import Kind, Revision, RevisionId
from memviz.store.identity import Identity
from memviz.store.team import Team
from memviz.store.tokens import read_token
from memviz.sync.team.cards import as_name, card_path, write_card
from memviz.sync.team.gossip import Overtaken, Unreachable
from memviz.sync.team.ledger import Damage, Ledger, Line
from memviz.sync.team.parcel import Parcel, original_ids
from memviz.sync.team.replica import Local, admissible
from memviz.sync.team.run import TeamOptions
from memviz.sync.team.shelf import Shelf


class WantsToken(Unreachable):
    pass


@dataclass(frozen=True, slots=True, kw_only=True)
class Setting:
    """What the remotes of one round have in common."""

    local: Local
    team: Team
    accepted: Set[str]
    identity: Identity
    name: Callable[[], str]
    ledger: Ledger
    depot: Depot
    options: TeamOptions
    clock: Callable[[], datetime]
    progress: Progress


class Remote:
    def __init__(self, name: str, setting: Setting) -> None:
        self.name = name
        self.url = setting.team.remotes[name]
        self.sent: set[RevisionId] = set()
        self.received: dict[RevisionId, Line] = {}
        self.held: set[RevisionId] = set()
        self.repaired = 0
        self.erased = False
        """Whether a purged entry was taken off it."""
        self.purged_there: Set[EntryId] = frozenset()
        """The entries that this store keeps, though a purge of them lies on it."""
        self.notices: list[str] = []
        self._setting = setting
        self._ledger, self._local = setting.ledger, setting.local
        self._shelf = Shelf(self.url, setting.ledger, setting.depot, setting.progress)

    def look(self) -> Set[RevisionId]:
        with self._reaching():
            try:
                self._fetch()
            except DepotDamaged:
                self._setting.depot.clear()
                self._fetch()
        return self._ids()

    def pull(self, wanted: Set[RevisionId]) -> None:
        setting = self._setting
        ours = self._local.holdings
        offer = self._shelf.offer(wanted, ours, setting.accepted, setting.team.revoked)
        self.held = {line.id for line in offer.held}
        if not offer.accepted:
            return
        entries = {line.entry for line in offer.accepted}
        lines = {line.id: line for line in offer.everything if line.entry in entries}
        with self._reaching():
            revisions = self._shelf.load(lines.values(), self._patience("Receiving from"))
        taken = admissible(revisions, setting.accepted)
        if not setting.options.dry_run:
            taken = self._local.receive(taken)
        self.received |= {revision.id: lines[revision.id] for revision in taken}

    def push(self, lacking: Set[RevisionId]) -> None:
        ours, options = self._local.holdings, self._setting.options
        going = self._shelf.outgoing(lacking, ours, self._setting.team.revoked)
        going = {revision for revision in going if self._is_due(revision)}
        if options.dry_run:
            self.sent = going
            return
        self.purged_there = self._shelf.erased(self._setting.team.revoked) & ours.records.keys()
        with self._reaching():
            parcel, revisions = Parcel(), self._local.load(going)
            repaired = sum(self._mend(parcel, one, going) for one in self._ledger.damage(self.url))
            restored = {r.id for pack in parcel.packs.values() for r in pack.revisions}
            erased = self._erase(parcel)
            parcel.add([revision for revision in revisions if revision.id not in restored])
            if parcel.files:
                self._send(parcel)
            elif options.announce and self._has_news():
                self._announce(parcel)
        self.sent |= {revision.id for revision in revisions}
        self.repaired += repaired
        self.erased |= erased

    def _fetch(self) -> None:
        setting, patience = self._setting, self._patience("Fetching from")
        began = setting.clock()
        setting.depot.prepare(patience)
        tip = setting.depot.fetch(self._address, patience)
        self._shelf.follow(tip, began, setting.clock(), self._patience("Reading"))
        self._ledger.note_fetched_again({line.entry for line in self._purged_lines()})

    def _purged_lines(self) -> list[Line]:
        """Those on it that should have been erased."""
        lines = self._ledger.lines_about(self.url, self._local.holdings.purged)
        return [line for line in lines if line.kind != Kind.PURGE]

    def _is_due(self, revision: RevisionId) -> bool:
        record = self._local.holdings.records.get(self._local.entry_of(revision))
        return not record or record.entry.importance >= self._setting.options.least_importance

    def _mend(self, parcel: Parcel, damage: Damage, going: Set[RevisionId]) -> bool:
        """Whether it could be made whole from its own good lines and this store's."""
        lines = self._ledger.lines_in(self.url, damage.path)
        good = {line.id for line in lines}
        earlier = self._ledger.ids_when_sound(damage.path)
        ids = original_ids(damage.path, [earlier, good | set(damage.claimed), good, good | going])
        if not ids or not ids - good <= going | (self._local.shareable() & self._ids()):
            return False
        kept = self._shelf.load(lines, self._patience("Repairing"))
        whole: list[Revision] = [r for r in kept if r.id in ids] + self._local.load(ids - good)
        if len(whole) == len(ids):
            parcel.restore(damage.path, sorted(whole, key=lambda revision: revision.order))
        return len(whole) == len(ids)

    def _ids(self) -> Set[RevisionId]:
        return self._ledger.ids(self.url)

    def _erase(self, parcel: Parcel) -> bool:
        if not (purged := self._local.holdings.purged):
            return False
        blobs = {line.path: line.blob for line in self._purged_lines()}
        blobs |= {one.path: one.blob for one in self._ledger.damage(self.url) if one.claimed}
        contents = self._setting.depot.read(set(blobs.values()), self._patience("Purging on"))
        before = dict(parcel.files)
        for path, blob in blobs.items():
            parcel.erase(path, parcel.files.get(path) or contents[blob], purged)
        return parcel.files != before

    def _has_news(self) -> bool:
        path = card_path(key := self._setting.identity.public_key())
        card, _ = self._ledger.cards(self.url).get(key, (None, None))
        there = path in self._ledger.files(self.url)
        whole = all(damage.path != path for damage in self._ledger.damage(self.url))
        said = (card.name, card.seen) if card and there and whole else None
        # A check-in is also how others learn of this clock.
        news = said != (as_name(self._setting.name()), self._local.seen())
        return news or self._setting.options.thorough

    def _announce(self, parcel: Parcel) -> None:
        """Someone who may only read has lost nothing by this failing."""
        try:
            self._send(parcel)
        except GitError as error:
            if isinstance(error, LostRace):
                raise
            self.notices.append(f"{self.name} was not told what you have seen: {error}.")

    def _send(self, parcel: Parcel) -> None:
        setting, ledger, patience = self._setting, self._ledger, self._patience("Sending to")
        identity, before = setting.identity, ledger.sighting(self.url)
        card, data = write_card(
            identity.signing_key(), setting.name(), setting.clock(), self._local.seen()
        )
        changes = {**parcel.files, card_path(card.key): data}
        commit, blobs = setting.depot.commit(before.tip, changes, patience)
        setting.depot.push(self._address, commit, patience)
        written = (
            (path, blobs[path], pack) for path, pack in parcel.packs.items() if path in blobs
        )
        ledger.note_packs(written)
        ledger.note_card(self.url, card)
        files = {path: blob for path, blob in ledger.files(self.url).items() if path not in changes}
        ledger.note_sighting(self.url, replace(before, tip=commit), files | blobs)

    @cached_property
    def _address(self) -> Address:
        try:
            return Address(self.url, read_token(self.url))
        except Refusal as refusal:
            raise Unreachable(str(refusal).rstrip(".")) from refusal

    def _patience(self, doing: str) -> Patience:
        label, progress = f"{doing} {self.name}", self._setting.progress
        return Patience(self._setting.options.patience, lambda: progress(label, 0, 0))

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except LostRace as error:
            raise Overtaken(str(error)) from error
        except Denied as error:
            raise WantsToken(str(error)) from error
        except DepotDamaged as error:
            self._setting.depot.clear()
            raise Unreachable(f"{error}. The next sync fetches it afresh") from error
        except GitError as error:
            raise Unreachable(str(error)) from error
        except TimeoutError as error:
            waited = self._setting.options.patience
            raise Unreachable(f"it did not answer in {waited:g} seconds") from error
        except OSError as error:
            raise Unreachable(describe(error)) from error
