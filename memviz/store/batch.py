"""The revisions of one action, gathered before any is written."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field, replace
from datetime import datetime

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from memviz.freshness.evidence import is_named
from memviz.freshness.look import Look
from memviz.model.attached import attached_digest, attachment_fields, digest_of
from memviz.model.conflict import Choice
from memviz.model.entry import Attachment, Entry, EntryId, Json, Source
from memviz.model.entry_json import entry_to_json
from memviz.model.errors import Refusal
from memviz.model.history import History
from memviz.model.limits import MAX_ENTRIES, check_entry
from memviz.model.record import Record
from memviz.model.revision import FORMAT, SEALED, Action, Actor, ActorKind, Heads, Kind, Revision
from memviz.model.sealing import seal, unseal
from memviz.model.secrets import redact
from memviz.model.signing import sign
from memviz.model.table import Table
from memviz.model.times import format_time
from memviz.model.vote import text_hash
from memviz.store.index import Index
from memviz.store.layout import HISTORY
from memviz.store.secrets import screen_entry

_MAX_LAMPORT = 2**53 - 1
PLAUSIBLE_LAMPORT = 2**40
"""Anyone can sign a huge number. Past this, it affects only the entry that it was signed for."""

Cite = Callable[[Entry], tuple[Source, ...]]
"""Gives an entry's sources, and the paths that its text names, with their evidence as of now."""


class MemoryFull(Refusal):
    """There is no room for another entry."""


@dataclass(frozen=True, slots=True)
class Change:
    """What one action did. It is all that is needed to report the action, or to undo it."""

    revisions: tuple[Revision, ...] = ()
    before: Mapping[EntryId, Record | None] = field(default_factory=dict)
    after: Mapping[EntryId, Record] = field(default_factory=dict)
    """An entry that is left with no record is absent."""
    files: Mapping[EntryId, str] = field(default_factory=dict)
    """Where each entry's file now is, relative to the checkout. Not every one has a file."""


def within_reach(records: Table[EntryId, Record], actor: Actor) -> Table[EntryId, Record]:
    """For an agent that writes, private entries do not exist."""
    return records.without(records.where(is_private)) if actor.kind == ActorKind.AGENT else records


def is_private(record: Record) -> bool:
    return record.entry.private


class Batch:
    """Reads see the store as it was when the batch began."""

    def __init__(
        self,
        index: Index,
        actor: Actor,
        *,
        key: Callable[[], Ed25519PrivateKey],
        cite: Cite,
        look: Look,
        now: datetime,
        purged: Set[EntryId],
    ) -> None:
        self.actor = actor
        self.cite = cite
        self.look = look
        self.now = now
        self.purged = purged
        self.records = within_reach(index.records(), actor)
        self.revisions: dict[bool, list[Revision]] = {True: [], False: []}
        """By whether they are personal."""
        self._index = index
        self._key = key
        self._lamport = min(index.lamport(), PLAUSIBLE_LAMPORT)
        self._latest: dict[EntryId, int] = {}
        self._room = MAX_ENTRIES - len(index.records())
        self._supplied: dict[str, bytes] = {}
        self._carried: set[tuple[EntryId, str, bool]] = set()

    def history(self, entry_id: EntryId) -> History:
        return self._index.history(entry_id)

    def supply(self, data: bytes) -> None:
        """Have these bytes written with any snapshot in this batch that lists them."""
        self._supplied[digest_of(data)] = data

    def lacking(self, entry: Entry, *, personal: bool) -> list[Attachment]:
        """Its attachments whose bytes are not in the personal history, or not in the shared."""
        held = self._index.attached(entry.id, HISTORY[personal]) if entry.attachments else ()
        return [one for one in entry.attachments if one.digest not in held]

    def put(
        self, entry: Entry, action: Action, *, parents: Heads | None = None, **fields: object
    ) -> Revision:
        """A snapshot of the entry, following its current heads unless `parents` says otherwise."""
        check_entry(entry)
        record = self.records.get(entry.id)
        if record is None:
            self._make_room()
        elif "restores" not in fields and _outlived(entry, record.entry):
            entry = replace(entry, phrasings=())
        screen_entry(entry)
        if parents is None:
            parents = record.heads if record else ()
        if record and entry.personal and not record.entry.personal:
            # Those who share the history see it leave, and never what it says from now on.
            left = self._add(Kind.TOMBSTONE, record.entry, Action.MOVE, parents, {})
            parents = (*parents, left.id)
        snapshot = self._add(
            Kind.SNAPSHOT, entry, action, parents, {"data": entry_to_json(entry), **fields}
        )
        self._carry_attachments(entry, snapshot)
        return snapshot

    def observe(
        self, entry: Entry, base: Entry | None, action: Action, *, parents: Heads, **fields: object
    ) -> Revision:
        """Record what a file says. New text, or a new source, gets its evidence now.

        Text that the entry had before gets back the evidence that it had then: it may be confirmed,
        and an edit that was undone must not pass for a new look at the code.
        """
        same = [r.entry for r in self.history(entry.id).saying(entry.text, parents) if r.entry]
        same += [base] if base and base.text == entry.text else []
        cited = {source.path: source for version in same for source in version.sources}
        if not same:
            sources = self.cite(entry)
        else:
            if not cited.keys() >= set(entry.paths):
                cited = {source.path: source for source in self.cite(entry)} | cited
            named = [source.path for source in same[-1].sources if is_named(source)]
            paths = dict.fromkeys((*entry.paths, *named))
            sources = tuple(cited[path] for path in paths if path in cited)
        entry = replace(
            entry,
            sources=sources,
            checked=same[-1].checked if same else self.now if base else entry.checked,
        )
        return self.put(entry, action, parents=parents, **fields)

    def delete(self, record: Record, action: Action, *, parents: Heads | None = None) -> Revision:
        return self._add(Kind.TOMBSTONE, record.entry, action, parents or record.heads, {})

    def propose(
        self, record: Record, entry: Entry | None, action: Action, **fields: object
    ) -> Revision:
        """Suggest a new version of an entry, or with None its deletion, and change nothing."""
        if entry:
            check_entry(entry)
            screen_entry(entry)
            fields["data"] = entry_to_json(entry)
        return self._add(Kind.PROPOSAL, record.entry, action, record.heads, fields)

    def propose_new(self, entry: Entry, action: Action) -> Revision:
        """Suggest an entry that does not exist yet. It has no file until a person accepts it."""
        check_entry(entry)
        screen_entry(entry)
        if entry.id not in self.records:
            self._make_room()
        return self._add(Kind.PROPOSAL, entry, action, (), {"data": entry_to_json(entry)})

    def decide(self, record: Record, conflict: str, kind: str, choice: Choice) -> Revision:
        fields = {"conflict": conflict, "type": str(kind), "choice": choice.value}
        return self._add(Kind.VERDICT, record.entry, Action.RESOLVE, record.heads, fields)

    def vote(self, record: Record, confidence: float) -> Revision:
        fields = {"confidence": confidence, "text": text_hash(record.entry)}
        return self._add(Kind.VOTE, record.entry, Action.VOTE, record.heads, fields)

    def retract(self, vote: Revision, action: Action) -> Revision:
        """Take back one of this key's votes, or the taking back of one."""
        entry = self.records[vote.entry_id].entry
        return self._add(Kind.VOTE, entry, action, vote.parents, {"retracts": vote.id})

    def adopt(self, revision: Revision, history: History) -> None:
        """Take in a verified revision as it was signed. `history` is the one that it will join."""
        entry = (
            revision.entry
            or history.state(revision.parents).entry
            or history.state(history.heads).entry
        )
        if not entry or entry.id in self.purged or revision.kind == Kind.PURGE:
            raise Refusal(f"A revision of {revision.entry_id} cannot be added to this memory.")
        if entry.private or SEALED in revision.fields or self._is_private(entry.id):
            raise Refusal(f"{entry.id} is private, and takes no revision from a file.")
        if revision.entry:
            screen_entry(entry)
        if entry.id not in self.records and entry.id not in self._latest:
            self._make_room()
        latest = self._latest.get(entry.id) or self._index.lamport(entry.id)
        self._latest[entry.id] = max(latest, revision.lamport)
        personal = entry.personal or self._became_personal(entry, revision.parents)
        if digest := attached_digest(revision):
            # Its snapshot may have been left out, and with that all sign of whose it was.
            shared = (r.entry for r in history.revisions if r.entry and not r.entry.personal)
            personal |= all(one.digest != digest for e in shared for one in e.attachments)
        self.revisions[personal].append(revision)

    def receive(self, revision: Revision) -> None:
        """Take in a teammate's verified revision, of any kind, where it will be relayed from."""
        entry = revision.entry_id
        if self._index.holds(revision.id) or (entry in self.purged and revision.kind != Kind.PURGE):
            return
        if SEALED in revision.fields or (revision.entry and revision.entry.private):
            return
        # A purge would erase words that its signer never saw, and a move would share them.
        if entry in self.records and self.records[entry].entry.personal:
            return
        if revision.entry and entry not in self.records and entry not in self._latest:
            self._make_room()
        self._latest[entry] = max(self._latest.get(entry, 0), revision.lamport)
        self.revisions[False].append(revision)

    def sign_copy(self, body: Json, *, sealed: bool, personal: bool) -> Revision:
        """Write again what some revision said, with its own time and actor."""
        revision = self._signed(body, sealed=sealed)
        self.revisions[personal].append(revision)
        return revision

    def purge(self, entry: EntryId) -> Revision:
        """Have the entry erased once this is written, and refused from then on."""
        if self.actor.kind != ActorKind.HUMAN:
            raise Refusal("Only a person can purge an entry. Delete it instead.")
        erased = tuple(r.id for r in self.history(entry).revisions if r.can_be_head)
        revision = self._sign(Kind.PURGE, entry, Action.PURGE, erased, {})
        # The personal copy outlasts a switch to a branch on which the entry still lives.
        self.revisions[True].append(revision)
        if any(pack.startswith(HISTORY[False]) for pack in self._index.packs_of(entry)):
            self.revisions[False].append(revision)
        return revision

    def _carry_attachments(self, entry: Entry, snapshot: Revision) -> None:
        """Whoever gets the snapshot must get the bytes, so they go where it goes."""
        personal = entry.personal or self._became_personal(entry, snapshot.parents)
        for attachment in self.lacking(entry, personal=personal):
            place = entry.id, attachment.digest, personal
            if place in self._carried or (data := self._bytes_for(entry, attachment)) is None:
                continue
            self._carried.add(place)
            fields = attachment_fields(data)
            self.revisions[personal].append(
                self._sign(
                    Kind.ATTACHMENT,
                    entry.id,
                    Action.ATTACH,
                    (snapshot.id,),
                    fields,
                    sealed=entry.private,
                )
            )

    def _bytes_for(self, entry: Entry, attachment: Attachment) -> bytes | None:
        """Anyone can list a digest, so that alone never draws personal bytes into the open."""
        digest, record = attachment.digest, self.records.get(entry.id)
        if digest in self._supplied:
            return self._supplied[digest]
        if record and attachment in record.entry.attachments:
            moves = record.entry.personal or entry.personal
            return self._index.attachment(entry.id, digest) if moves else None
        listing = (r.entry for r in self.records.values() if attachment in r.entry.attachments)
        donors = [
            other.id
            for other in listing
            if (entry.personal and (entry.private or not other.private))
            or (not other.personal and digest in self._index.attached(other.id, HISTORY[False]))
        ]
        found = (self._index.attachment(owner, digest) for owner in (entry.id, *donors))
        return next((data for data in found if data is not None), None)

    def _make_room(self) -> None:
        self._room -= 1
        if self._room < 0:
            raise MemoryFull(f"This memory has reached the limit of {MAX_ENTRIES:,} entries.")

    def _add(
        self, kind: Kind, entry: Entry, action: Action, parents: Heads, fields: Json
    ) -> Revision:
        if entry.id in self.purged:
            raise Refusal(f"The entry {entry.id} was purged, and its id cannot be used again.")
        record = self._index.records().get(entry.id)
        if record and record.locked:
            raise Refusal(f"Nothing was changed. {record.entry.content}")
        if record and record.entry.private != entry.private:
            raise Refusal("An entry becomes private, or ordinary, only with its whole history.")
        if entry.private and self.actor.kind == ActorKind.AGENT:
            raise Refusal("Only a person can write a private entry.")
        revision = self._sign(kind, entry.id, action, parents, fields, sealed=entry.private)
        self.revisions[entry.personal or self._became_personal(entry, parents)].append(revision)
        return revision

    def _sign(
        self,
        kind: Kind,
        entry: EntryId,
        action: Action,
        parents: Heads,
        fields: Json,
        *,
        sealed: bool = False,
    ) -> Revision:
        body = {
            "format": FORMAT,
            "kind": kind.value,
            "entry": entry,
            "parents": sorted(parents),
            "action": action.value,
            "actor": {"kind": str(self.actor.kind), "name": redact(self.actor.name)},
            "lamport": self._tick(entry),
            "time": format_time(self.now),
            **fields,
        }
        return self._signed(body, sealed=sealed)

    def _signed(self, body: Json, *, sealed: bool) -> Revision:
        if not sealed:
            return sign(body, self._key())
        keys = self._index.keys
        return unseal(sign(seal(body, keys.for_sealing()), self._key()), keys.named)

    def _is_private(self, entry: EntryId) -> bool:
        return entry in self.records and self.records[entry].entry.private

    def _tick(self, entry: EntryId) -> int:
        self._lamport += 1
        own = self._latest.get(entry) or self._index.lamport(entry)
        self._latest[entry] = min(max(self._lamport, own + 1), _MAX_LAMPORT)
        return self._latest[entry]

    def _became_personal(self, entry: Entry, parents: Heads) -> bool:
        """Whether this was written from a version before that, and so does not mean to share it."""
        record = self.records.get(entry.id)
        if not (record and record.entry.personal):
            return False
        seen = self.history(entry.id).state(parents).entry
        return not (seen and seen.personal)


def _outlived(new: Entry, old: Entry) -> bool:
    """Whether `new` still has the phrasings of a content that it no longer has."""
    return new.phrasings == old.phrasings and new.content != old.content
