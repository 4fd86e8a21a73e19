"""What takes more than a glance to know about an entry: why it is doubted, and its past."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from memviz.actions.memory import Memory, View
from memviz.freshness.explain import Excerpt, Explanation, excerpts, explain
from memviz.model.agreement import THRESHOLD, Agreement
from memviz.model.clocks import Clocks
from memviz.model.conflict import Choice, VersionConflict
from memviz.model.diff import Hunk, diff
from memviz.model.entry import Entry, EntryId, Trust
from memviz.model.history import History
from memviz.model.lifetimes import ENDED, has_ended
from memviz.model.revision import Action, ActorKind, Kind, Revision
from memviz.model.roster import Roster, Signer
from memviz.model.signing import fingerprint
from memviz.model.text import count
from memviz.model.times import ago
from memviz.model.vote import Vote, confidence_of
from memviz.recall.served import Served

_MOST_EXPLAINED = 5

_DEEDS: dict[str, str] = {
    Action.STORE: "rewrote it",
    Action.CORRECT: "corrected it",
    Action.CONFIRM: "confirmed it",
    Action.RESOLVE: "settled its text",
    Action.KEEP: "kept it over a conflicting entry",
    Action.MERGE: "merged duplicates into it",
    Action.LINK: "added a link",
    Action.UNLINK: "removed a link",
    Action.ATTACH: "attached a file",
    Action.DETACH: "removed an attachment",
    Action.DELETE: "deleted it",
    Action.RESTORE: "restored it",
    Action.UNDO: "undid a change",
    Action.REDO: "redid a change",
    Action.MOVE: "made it personal",
    Action.PURGE: "purged it",
}
_REMOVALS: dict[str | None, str] = {
    Action.EVICT: "Over the size budget",
    ENDED: "Its time was up",
    Action.SYNC: "Removed by a sync",
    Action.IMPORT: "Gone from its file",
    Action.MERGE: "Merged into another",
    Action.MOVE: "Made personal",
    Action.UNDO: "Undone",
}
_VERDICTS: dict[object, str] = {
    Choice.ACCEPT: "accepted a change",
    Choice.REJECT: "turned down a change",
    Choice.KEEP: "chose between conflicting entries",
    Choice.BOTH: "let conflicting entries stay",
    Choice.REPLACE: "settled a conflict with a new text",
    Choice.REOPEN: "reopened a conflict",
}


@dataclass(frozen=True, slots=True)
class Step:
    """One revision, as it is told to a person."""

    revision: Revision
    story: str
    hunks: tuple[Hunk, ...]
    changes: tuple[str, ...]
    """What changed apart from the content."""
    restorable: bool
    signer: Signer
    signature: str
    """Whose key signed it, in words. The name in the story is only what that key claims."""
    concurrent: tuple[Revision, ...]
    """The versions that were written without knowing of this one, nor it of them."""


def explanations(memory: Memory, view: View, served: Served) -> tuple[Explanation, ...]:
    if served.record.deleted:
        return ()
    findings = memory.judge(view.config).judge(served.record).findings
    copies = memory.store.layout().copies
    return tuple(
        explain(memory.reader_for(served.entry), served.entry, finding, copies)
        if at < _MOST_EXPLAINED
        else Explanation(finding)
        for at, finding in enumerate(findings)
    )


def excerpts_of(memory: Memory, entry: Entry) -> tuple[Excerpt, ...]:
    return excerpts(memory.reader_for(entry), entry)


def steps(memory: Memory, entry_id: EntryId) -> tuple[Step, ...]:
    """An entry's history, newest first."""
    history, roster = memory.store.history(entry_id), memory.roster()
    clocks = Clocks(r for r in history.revisions if r.kind != Kind.ATTACHMENT)
    return tuple(_step(history, clocks, roster, one) for one in reversed(clocks.revisions))


def story(revision: Revision) -> str:
    """Who did what, such as “cursor corrected it”."""
    first, name = not revision.parents, revision.actor.name
    if revision.actor.kind == ActorKind.OBSERVED:
        deed = "deleted" if revision.kind == Kind.TOMBSTONE else "added" if first else "edited"
        return f"Its file was {deed} outside memviz"
    if revision.action == Action.SYNC:
        return _synced(revision, first)
    if revision.action == Action.IMPORT:
        return _imported(revision, first)
    if revision.kind == Kind.PROPOSAL:
        change = "a link" if revision.action == Action.LINK else "it" if first else "a change"
        return f"{name} proposed {change if revision.entry else 'deleting it'}"
    if revision.action == Action.EVICT:
        return "Trashed to meet the size budget"
    if revision.kind in (Kind.VERDICT, Kind.VOTE):
        return f"{name} {_judged(revision)}"
    if revision.action == Action.MERGE and not revision.entry:
        return f"{name} merged it into another entry"
    return f"{name} {_deed(revision, first)}"


def _deed(revision: Revision, first: bool) -> str:
    entry, action = revision.entry, revision.action
    if action == Action.EDIT and entry and has_ended(entry, revision.time):
        return "ended its conversation"
    if first and action == Action.MERGE:
        return "consolidated notes into it"
    if first and action == Action.RESOLVE:
        return "made it an entry"
    if first and action == Action.STORE:
        return "wrote it" if revision.actor.kind == ActorKind.HUMAN else "stored it"
    return _DEEDS.get(action, "changed it")


def _judged(revision: Revision) -> str:
    if revision.kind == Kind.VERDICT:
        return _VERDICTS.get(str(revision.fields.get("choice")), "settled a conflict")
    if "retracts" in revision.fields:
        return "put a vote back" if revision.action == Action.REDO else "took a vote back"
    confidence = confidence_of(revision)
    return (
        "cast a vote that cannot be read" if confidence is None else f"voted {percent(confidence)}"
    )


def _imported(revision: Revision, first: bool) -> str:
    if not revision.entry:
        return "Removed along with its words in the file"
    deed = "Copied" if first else "Proposed" if revision.kind == Kind.PROPOSAL else "Updated"
    return f"{deed} from {revision.fields.get('origin')}"


def _synced(revision: Revision, first: bool) -> str:
    if revision.kind == Kind.PROPOSAL:
        return "A sync asked what to do with it"
    if not revision.entry:
        return "Removed by a sync"
    return "Made from its record" if first else "Synced with its record"


def provenance(served: Served) -> str:
    """How far an entry can be trusted, in a few words."""
    record = served.record
    if served.entry.pointer and not record.edited:
        return "From a record"
    if served.confirmed:
        return served.standing.label
    if record.author.kind == ActorKind.OBSERVED:
        return "Edited outside memviz"
    if record.protected:
        return "From a person, not confirmed here"
    if record.author.kind == ActorKind.SYNC:
        return "Imported"
    if record.corrected:
        return "Corrected through an agent"
    return {
        Trust.AGENT_INFERRED: "Agent inferred",
        Trust.AGENT_CONFIRMED: "Agent says it checked",
        Trust.USER: "Agent says you said this",
    }[served.entry.trust]


def team_verdict(served: Served, agreement: Agreement) -> str:
    """Whether the team has verified an entry, or else what stands in the way."""
    voted = f"{len(agreement.votes):,} of {agreement.roster.size:,} voted"
    if served.verified:
        return f"Team verified: {voted}."
    if agreement.reached:
        doubt = "in a conflict" if served.conflicts else "withdrawn"
        doubt = doubt if served.freshness.holds else served.freshness
        return f"{voted} and agreed, but it is not verified while it is {doubt}."
    if agreement.needed:
        return f"{voted}. It needs {count(agreement.needed, 'more vote')} to be verified."
    return f"{voted}, but the trimmed mean is under the {THRESHOLD:.0%} that would verify it."


def averages(agreement: Agreement) -> str | None:
    mean, median = agreement.trimmed_mean, agreement.median
    if mean is None or median is None:
        return None
    return f"Trimmed mean {percent(mean)} · median {percent(median)}"


def how_cast(vote: Vote) -> str:
    if vote.vouched:
        return "vouched for it"
    return "voted" if vote.by_person else f"through {vote.actor.name}"


def percent(share: float) -> str:
    """Cut and not rounded, so that what falls short of 70% never reads as that."""
    return f"{math.floor(round(share * 1000, 6)) / 10:g}%"


def byline(served: Served) -> str:
    """Who wrote the text and when, and how often agents have been told it."""
    author, times = served.record.author, served.times_served
    told = f" · {served_times(times)}" if times else ""
    unnamed: dict[str, str] = {ActorKind.OBSERVED: "Edited", ActorKind.SYNC: "Imported"}
    name = unnamed.get(author.kind, f"By {author.name},")
    if served.entry.pointer and not served.record.edited:
        name = "Synced"
    return f"{name} {ago(served.record.written)}{told}"


def removal(served: Served) -> str:
    """Why an entry is in the trash, in a few words."""
    return _REMOVALS.get(served.record.removal, "Deleted")


def proposed_links(conflict: VersionConflict, entries: Mapping[EntryId, Served]) -> list[str]:
    """The links that accepting a proposed link or entry would add, with their targets' titles."""
    links = conflict.other.links if conflict.new and conflict.other else (conflict.link,)
    return [
        f"{link.type.replace('_', ' ').capitalize()} “{entries[link.target].entry.title}”"
        for link in links
        if link and link.target in entries
    ]


def served_times(times: int) -> str:
    return "served " + {1: "once", 2: "twice"}.get(times, f"{times:,} times")


def field_changes(old: Entry, new: Entry) -> tuple[str, ...]:
    changes = [
        f"{name}: {before} → {after}"
        for name, before, after in (
            ("Title", old.title, new.title),
            ("Topic", old.topic, new.topic),
            ("Trust", old.trust.replace("-", " "), new.trust.replace("-", " ")),
            ("Importance", old.importance, new.importance),
            ("Kind", old.kind, new.kind),
        )
        if before != after
    ]
    for name, earlier, later in (
        ("source", old.paths, new.paths),
        ("tag", old.tags, new.tags),
        ("link", _links(old), _links(new)),
    ):
        changes += (f"Added {name} {item}" for item in later if item not in earlier)
        changes += (f"Removed {name} {item}" for item in earlier if item not in later)
    changes += (f"Detached {one.name}" for one in old.attachments if one not in new.attachments)
    changes += (f"Attached {one.name}" for one in new.attachments if one not in old.attachments)
    return tuple(changes)


def version_changes(served: Entry, other: Entry) -> tuple[str, ...]:
    """What else would change. Not the trust, since taking a version is to confirm it."""
    return field_changes(served, replace(other, trust=served.trust))


def _step(history: History, clocks: Clocks, roster: Roster, revision: Revision) -> Step:
    old, new = history.state(revision.parents).entry, revision.entry
    current = history.state(history.heads)
    return Step(
        revision,
        story(revision),
        hunks=diff(old.content if old else "", new.content) if new else (),
        changes=field_changes(old, new) if old and new else (),
        restorable=revision.kind == Kind.SNAPSHOT and (current.deleted or new != current.entry),
        signer=roster.signer(revision.key),
        signature=_signature(roster, revision.key),
        concurrent=tuple(clocks.concurrent(revision.id)),
    )


def _signature(roster: Roster, key: str) -> str:
    start = fingerprint(key)[:9]
    return {
        Signer.DEVICE: "Signed on this device",
        Signer.ACCEPTED: f"Signed by teammate {roster.accepted.get(key) or start}",
        Signer.UNKNOWN: f"Signed by unknown key {start}",
        Signer.REVOKED: f"Signed by revoked key {start}",
    }[roster.signer(key)]


def _links(entry: Entry) -> tuple[str, ...]:
    return tuple(f"{link.type.replace('_', ' ')} {link.target}" for link in entry.links)
