"""Taking back one key's changes since a date. Like an undo, it erases and confirms nothing."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from memviz.actions.memory import Memory
from memviz.model.conflict import Choice, ConflictType, says_the_same, verdict_on
from memviz.model.entry import Entry, EntryId
from memviz.model.history import History
from memviz.model.record import Record, derive_record
from memviz.model.replay import Replayed, replay_without
from memviz.model.revision import Action, Actor, ActorKind, Heads, Kind, Revision, RevisionId
from memviz.store.batch import Batch, Change
from memviz.store.visit import Visit


class Effect(StrEnum):
    TRASHED = "trashed"
    RESTORED = "restored"
    REVERTED = "reverted"
    UNCONFIRMED = "unconfirmed"
    REJECTED = "rejected"
    REOPENED = "reopened"
    ENTANGLED = "entangled"
    PURGED = "purged"


_WORDS = {
    Effect.TRASHED: "It goes to the trash.",
    Effect.RESTORED: "It comes back from the trash.",
    Effect.REVERTED: "Their edits are taken out.",
    Effect.UNCONFIRMED: "Their confirmation is withdrawn.",
    Effect.REJECTED: "What they proposed is rejected.",
    Effect.REOPENED: "Their verdict is taken back.",
    Effect.ENTANGLED: "Someone else has reworked or confirmed their words, so those stay. Read it.",
    Effect.PURGED: "They purged it, which cannot be undone.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """What becomes of one entry."""

    id: EntryId
    effects: tuple[Effect, ...]
    before: Entry | None = None
    """None if it was purged."""
    after: Entry | None = None
    """None unless it is served afterwards."""

    @property
    def title(self) -> str:
        return entry.title if (entry := self.after or self.before) else self.id

    @property
    def words(self) -> str:
        return " ".join(_WORDS[effect] for effect in self.effects)

    @property
    def changes(self) -> bool:
        return not {Effect.ENTANGLED, Effect.PURGED}.issuperset(self.effects)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rollback:
    key: str
    since: datetime
    steps: tuple[Step, ...] = ()
    """By title. Some may only tell of what stays as it is."""

    @property
    def changes(self) -> int:
        """How many entries it changes."""
        return sum(step.changes for step in self.steps)


@dataclass(frozen=True, slots=True)
class _Version:
    entry: Entry | None
    restores: Heads = ()


@dataclass(frozen=True, slots=True)
class _Plan:
    step: Step
    versions: Sequence[_Version] = ()
    verdicts: Sequence[tuple[str, str, Choice]] = ()
    """Each conflict's id and type, with the choice."""


def plan_rollback(memory: Memory, key: str, since: datetime) -> Rollback:
    """What `roll_back` would do now. `key` is the whole key."""
    exists = memory.store.layout().exists()
    plans = memory.store.visit(lambda visit: _plans(visit, key, since)) if exists else []
    steps = sorted((plan.step for plan in plans), key=lambda step: (step.title.casefold(), step.id))
    return Rollback(key=key, since=since, steps=tuple(steps))


def roll_back(memory: Memory, key: str, since: datetime) -> Change:
    """One change by the person, which `revert` undoes. Personal entries are left alone."""
    person = memory.person()

    def commit(visit: Visit) -> Change:
        batch = visit.begin(person)
        for plan in _plans(visit, key, since):
            if plan.step.changes:
                _write(batch, batch.records[plan.step.id], plan)
        return visit.commit(batch)

    return memory.store.visit(commit) if memory.store.layout().exists() else Change()


def _write(batch: Batch, record: Record, plan: _Plan) -> None:
    # As an undo, it keeps no later import or knowledge sync from bringing in what files do say.
    for version in plan.versions:
        if version.entry:
            batch.put(version.entry, Action.UNDO, restores=list(version.restores))
        else:
            batch.delete(record, Action.UNDO)
    for conflict, kind, choice in plan.verdicts:
        batch.decide(record, conflict, kind, choice)


def _plans(visit: Visit, key: str, since: datetime) -> list[_Plan]:
    ours = visit.holdings()
    plans = []
    for entry in sorted({e for e, signer in ours.shared.values() if signer == key} - ours.personal):
        history = visit.index.history(entry)
        if not (theirs := _written_since(history, key, since)):
            continue
        if entry in ours.purged:
            plans.append(_Plan(Step(id=entry, effects=(Effect.PURGED,))))
        elif record := ours.records.get(entry):
            plans.append(_plan(history, record, theirs))
    return [plan for plan in plans if plan.step.effects]


def _written_since(history: History, key: str, since: datetime) -> set[RevisionId]:
    """What follows from such a revision is later too, whatever its author's clock said."""
    later: set[RevisionId] = set()
    for revision in history.revisions:
        dated = revision.key == key and revision.time >= since
        if dated or not later.isdisjoint(revision.parents):
            later.add(revision.id)
    return {r.id for r in history.revisions if r.id in later and r.key == key}


def _plan(history: History, record: Record, theirs: Set[RevisionId]) -> _Plan:
    replayed = replay_without(history, theirs)
    versions = _versions(history, record, replayed, theirs)
    revisions = [*history.revisions, *_rehearsed(history, versions)]
    after = derive_record(History(revisions)) or record
    # Reading the same file as we did, at another time, is no change.
    only_read = all(r.action in (Action.IMPORT, Action.SYNC) for r in revisions if r.id in theirs)
    dated = replace(after, entry=replace(after.entry, checked=record.entry.checked))
    effects = _effects(record, dated if only_read else after)
    if not effects:
        versions, revisions, after = [], history.revisions, record
    verdicts = _verdicts(revisions, after, theirs)
    effects += {effect: None for effect, *_ in verdicts}
    if replayed.entangled and not after.deleted:
        effects.append(Effect.ENTANGLED)
    step = Step(
        id=record.entry.id,
        effects=tuple(effects),
        before=record.entry,
        after=None if after.deleted else after.entry,
    )
    return _Plan(step, versions, [verdict[1:] for verdict in verdicts])


def _versions(
    history: History, record: Record, replayed: Replayed, theirs: Set[RevisionId]
) -> list[_Version]:
    if not (entry := replayed.entry):
        return [] if record.deleted else [_Version(None)]
    heads = _before_confirming(history, entry, replayed.heads, theirs)
    if history.saying(entry.text, heads) or not history.is_protected(heads) or record.deleted:
        return [_Version(entry, heads)]
    # Nobody has written this blend. A second head, unchanged, keeps it as safe from agents as the
    # person's words in it were.
    return [_Version(entry, heads), _Version(record.entry, record.heads)]


def _before_confirming(
    history: History, entry: Entry, heads: Heads, theirs: Set[RevisionId]
) -> Heads:
    """The heads or, if they only added a link or the like since, what was there to confirm."""
    same = history.saying(entry.text, heads)
    if not any(revision.vouches and revision.id in theirs for revision in same):
        return heads
    others = [revision for revision in same if revision.id not in theirs]
    vouching = tuple(revision.id for revision in others if revision.vouches)
    return vouching or tuple(revision.id for revision in others[:1]) or heads


def _rehearsed(history: History, versions: Sequence[_Version]) -> list[Revision]:
    """Unsigned, only to see what follows from them."""
    last = history.revisions[-1]
    return [
        replace(
            last,
            id=RevisionId(f"rehearsed-{number}"),
            kind=Kind.SNAPSHOT if version.entry else Kind.TOMBSTONE,
            parents=history.heads,
            action=Action.UNDO,
            actor=Actor(ActorKind.HUMAN, ""),
            lamport=last.lamport + number,
            entry=version.entry,
            restores=version.restores,
        )
        for number, version in enumerate(versions, 1)
    ]


def _effects(before: Record, after: Record) -> list[Effect]:
    if before.deleted or after.deleted:
        moved = Effect.TRASHED if after.deleted else Effect.RESTORED
        return [moved] if before.deleted != after.deleted else []
    old, new = before.entry, after.entry
    if not says_the_same(old, new) or old.pointer != new.pointer:
        return [Effect.REVERTED]
    if set(old.attachments) != set(new.attachments):
        return [Effect.REVERTED]
    if before.vouchers - after.vouchers:
        return [Effect.UNCONFIRMED]
    claimed = (old.trust, old.confidence, old.checked) != (new.trust, new.confidence, new.checked)
    outvoted = {c.id for c in before.conflicts} - {c.id for c in after.conflicts}
    return [Effect.REVERTED] if claimed or outvoted else []


def _verdicts(
    revisions: Sequence[Revision], record: Record, theirs: Set[RevisionId]
) -> list[tuple[Effect, str, str, Choice]]:
    """Theirs give way to what stood before, and what they still have waiting is rejected."""
    undecided = [r for r in revisions if not (r.id in theirs and r.kind == Kind.VERDICT)]
    history, earlier = History(revisions), History(undecided)
    raised = _raised(undecided, theirs)
    verdicts = [(Effect.REJECTED, c.id, str(c.type), Choice.REJECT) for c in record.conflicts]
    verdicts = [verdict for verdict in verdicts if verdict[1] in raised]
    for conflict, kind in _decided(r for r in revisions if r.id in theirs).items():
        before = verdict_on(earlier, conflict)
        choice = next((choice for choice in Choice if choice == before), Choice.REOPEN)
        if conflict not in raised and choice != verdict_on(history, conflict):
            verdicts.append((Effect.REOPENED, conflict, kind, choice))
    return verdicts


def _decided(revisions: Iterable[Revision]) -> Mapping[str, str]:
    verdicts = (revision.fields for revision in revisions if revision.kind == Kind.VERDICT)
    return {str(fields.get("conflict")): str(fields.get("type")) for fields in verdicts}


def _raised(revisions: Sequence[Revision], theirs: Set[RevisionId]) -> set[str]:
    """The open conflicts that there would not be but for these revisions."""
    history = History(revisions)
    if not (record := derive_record(history)):
        return set()
    rest = derive_record(History(r for r in revisions if r.can_be_head or r.id not in theirs))
    anyway = {conflict.id for conflict in rest.conflicts} if rest else set()
    lost = (rival.revision for rival in history.rivals())
    losers = {(revision.actor, revision.time) for revision in lost if revision.id in theirs}
    return {
        conflict.id
        for conflict in record.conflicts
        if not conflict.type.of_pointers
        and (
            conflict.id not in anyway
            or (conflict.actor, conflict.time) in losers
            or (
                conflict.type is ConflictType.CONCURRENT_EDIT
                and says_the_same(conflict.other, record.entry)
            )
        )
    }
