"""The JSON that agents and scripts get. These names are public: add to them, never change them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal

from memviz.actions.budget import usage
from memviz.actions.memory import Memory, View
from memviz.model.agreement import Agreement
from memviz.model.clocks import Clock, Clocks
from memviz.model.conflict import Conflict
from memviz.model.entry import Trust
from memviz.model.entry_json import phrasings_to_json
from memviz.model.errors import Problem
from memviz.model.imported import Imported
from memviz.model.pointer import Pointer
from memviz.model.revision import Revision
from memviz.model.roster import Signer
from memviz.model.states import Freshness
from memviz.model.text import count, count_entries, shorten
from memviz.model.times import format_time
from memviz.model.vote import confidence_of
from memviz.recall.edges import describe_graph
from memviz.recall.selection import doubted_first, doubtfulness
from memviz.recall.served import Served, entry_of, is_doubted
from memviz.review.advice import advise
from memviz.store.config import AgentMode

Report = dict[str, Any]
Detail = Literal["brief", "standard", "full"]

_KB = 1024
_MOST_NOTED = 3
_SUMMARY = 200
_LONG_SUMMARY = 600


def entry_report(served: Served, detail: Detail = "full") -> Report:
    entry = served.entry
    report: Report = {
        "id": entry.id,
        "title": entry.title,
        "summary": _summary(served),
        "confidence": round(served.confidence, 3),
        "trust": entry.trust.value,
        "fresh": served.freshness.holds,
    }
    if entry.pointer:
        report["record"] = ": ".join(filter(None, [entry.pointer.origin, entry.pointer.path]))
    if served.note or detail == "full":
        report["stalenessNote"] = served.note
    if served.conflicts or detail == "full":
        report["conflicts"] = [conflict.id for conflict in served.conflicts]
        report["conflictNote"] = _conflict_note(served)
    if served.verified or detail == "full":
        report["teamVerified"] = served.verified
    if entry.lifetime or detail == "full":
        report["layer"] = entry.layer.value
        left = served.time_left
        report["secondsLeft"] = None if left is None else int(left.total_seconds())
    if detail != "brief":
        report |= {"topic": entry.topic, "content": entry.content}
    if detail == "full":
        report |= {
            "confirmed": served.confirmed,
            "freshness": served.freshness.value,
            "sources": list(entry.paths),
            "tags": list(entry.tags),
            "links": [
                {"target": link.target, "type": link.type, "weight": link.weight}
                for link in entry.links
            ],
            "suggestedCorrection": served.suggestion and served.suggestion.content,
            "phrasings": phrasings_to_json(entry),
            "timesServed": served.times_served,
            "importance": entry.importance,
            "kind": entry.kind,
            "pinned": served.pinned,
            "private": entry.private,
            "locked": served.record.locked,
            "endsAt": entry.lifetime and format_time(entry.lifetime.ends),
            "conversation": (entry.lifetime and entry.lifetime.conversation) or None,
            "attachments": [{"name": one.name, "size": one.size} for one in entry.attachments],
            "file": served.file,
            "created": format_time(entry.created),
            "lastAccessed": served.last_accessed and format_time(served.last_accessed),
            "deleted": served.record.deleted,
            "origin": entry.imported and origin_report(entry.imported),
            "pointer": entry.pointer and pointer_report(entry.pointer),
            "agreement": served.agreement and agreement_report(served.agreement),
        }
    return report


def agreement_report(agreement: Agreement) -> Report:
    return {
        "reached": agreement.reached,
        "roster": agreement.roster.size,
        "needed": agreement.needed,
        "trimmedMean": agreement.trimmed_mean and round(agreement.trimmed_mean, 3),
        "median": agreement.median and round(agreement.median, 3),
        "votes": [
            {
                "key": vote.key,
                "name": agreement.roster.name(vote.key),
                "by": "human" if vote.by_person else "agent",
                "confidence": vote.confidence,
                "time": format_time(vote.time),
            }
            for vote in agreement.votes
        ],
    }


def origin_report(origin: Imported) -> Report:
    return {
        "file": origin.file or None,
        "lines": origin.lines and list(origin.lines),
        "format": origin.format,
        "appliesTo": list(origin.applies_to),
    }


def pointer_report(pointer: Pointer) -> Report:
    return {
        "path": pointer.path,
        "origin": pointer.origin or None,
        "sourceId": pointer.source_id,
        "sourceType": pointer.type,
        "sourceLayer": pointer.layer,
        "title": pointer.title,
        "status": pointer.status.value,
        "supersededBy": pointer.superseded_by,
        "contentHash": pointer.content_hash,
        "syncedAt": format_time(pointer.synced),
        "isOrphaned": pointer.orphaned,
    }


def is_abridged(served: Served) -> bool:
    """Whether its summary stops short of its content."""
    return _summary(served) != served.gist(len(served.entry.content))


def conflict_report(view: View, conflict: Conflict) -> Report:
    advice = advise(conflict, view.entries)
    return {
        "id": conflict.id,
        "type": conflict.type.value,
        "entries": list(conflict.entries),
        "reason": f"{conflict.reason}.",
        "suggestion": {"text": advice.text, "keep": advice.keep},
    }


def log_report(memory: Memory, revisions: Sequence[Revision]) -> Report:
    # It brings the exporters, which a server's start can do without.
    from memviz.actions.portable import read_histories

    roster, listed = memory.roster(), defaultdict(list)
    for revision in revisions:
        listed[revision.entry_id].append(revision)
    # What is listed may have been purged since, or be recorded only in memory.
    clocks = {
        entry: Clocks([*history.revisions, *listed[entry]])
        for entry, history in read_histories(memory, listed).items()
    }
    return {
        "revisions": [
            revision_report(r, roster.signer(r.key), clocks[r.entry_id][r.id]) for r in revisions
        ]
    }


def revision_report(revision: Revision, signer: Signer, clock: Clock) -> Report:
    return {
        **change_report(revision),
        "parents": list(revision.parents),
        "vote": confidence_of(revision),
        "key": revision.key,
        "signature": signer.value,
        "clock": dict(clock),
    }


def change_report(revision: Revision) -> Report:
    """What a revision says by itself, whether or not it is in this memory."""
    return {
        "id": revision.id,
        "entry": revision.entry_id,
        "kind": revision.kind,
        "action": revision.action,
        "actor": {"kind": revision.actor.kind, "name": revision.actor.name},
        "time": format_time(revision.time),
        "title": revision.entry and revision.entry.title,
        "content": revision.entry and revision.entry.content,
    }


def problem_report(problem: Problem) -> Report:
    return {"path": problem.path, "message": problem.message}


def validation_report(view: View, entries: Collection[Served], detail: Detail) -> Report:
    return {
        "conflicts": [conflict_report(view, conflict) for conflict in conflicts_of(entries)],
        "counts": freshness_counts(entries),
        "entries": [doubt_report(served, detail) for served in doubted_first(entries)],
    }


def conflicts_of(entries: Iterable[Served]) -> list[Conflict]:
    return list({c.id: c for served in entries for c in served.conflicts}.values())


def doubt_report(served: Served, detail: Detail) -> Report:
    return {**entry_report(served, detail), "freshness": served.freshness.value}


def stats_report(view: View) -> Report:
    entries = view.entries.values()
    size = usage(view).bytes
    trusts = Counter(served.entry.trust for served in entries)
    return {
        "totalEntries": len(entries),
        "byTopic": dict(Counter(served.entry.topic for served in entries).most_common()),
        "byTrust": {trust.value: trusts[trust] for trust in Trust},
        "byFreshness": freshness_counts(entries),
        "conflicts": len(view.conflicts),
        "confirmed": sum(served.confirmed for served in entries),
        "storageSize": _size(size),
        "storageBudget": f"{view.config.budget_mb:g}MB",
        "storageBytes": size,
        "graph": describe_graph(view.entries.mapped(entry_of)),
        "problems": [problem_report(problem) for problem in view.problems],
        "suggestion": suggestion(view),
    }


def freshness_counts(entries: Iterable[Served]) -> dict[str, int]:
    counts = Counter(served.freshness for served in entries)
    return {state.value: counts[state] for state in Freshness}


def sync_advice(entries: Iterable[Served]) -> str | None:
    if any(s.entry.pointer and not (s.freshness.holds or s.elsewhere) for s in entries):
        return "A decision record has changed, and may be withdrawn: call memory_sync first."
    return None


def suggestion(view: View) -> str:
    """The most useful next step for an agent, given the state of the memory."""
    if view.problems:
        return f"Ask the user to run memviz doctor: it has {count(len(view.problems), 'finding')}."
    read_only = view.config.agents is AgentMode.READ
    if not view.entries and read_only:
        return "Memory is empty, and read-only for agents."
    if not view.entries:
        return (
            "Memory is empty. Use memory_store for what you learn, citing the source files. "
            "memory_bootstrap describes the repository, and memory_sync adds its decision records."
        )
    steps = ["Call memory_context with your task before you start on it."]
    steps += filter(None, [sync_advice(view.entries.pick(view.entries.where(is_doubted)))])
    here = view.here
    if doubted := here.where(is_doubted):
        worst = shorten(min((here[i] for i in doubted), key=doubtfulness).entry.title, 60)
        example = f", such as “{worst}”" if len(doubted) > 1 else f": “{worst}”"
        steps.append(
            f"{count_entries(len(doubted))} may no longer be true{example}. "
            "memory_validate says why."
        )
    if view.conflicts:
        steps.append(f"Ask the user to settle {count(len(view.conflicts), 'conflict')} in memviz.")
    if read_only:
        steps.append("Memory is read-only for agents: tell the user what should change.")
    elif (used := usage(view)).high:
        steps.append(f"Memory is at {used}: store only what will last.")
    return " ".join(steps)


def _summary(served: Served) -> str:
    return served.gist(
        _LONG_SUMMARY if served.record.corrected or served.entry.pointer else _SUMMARY
    )


def _conflict_note(served: Served) -> str | None:
    notes = []
    for conflict in served.conflicts[:_MOST_NOTED]:
        others = [entry for entry in conflict.entries if entry != served.id]
        notes.append(conflict.about(served.id) + (f" ({others[0]})." if others else "."))
    return " ".join(notes) or None


def _size(size: int) -> str:
    return f"{size / _KB**2:.1f}MB" if size >= _KB**2 else f"{-(-size // _KB)}KB"
