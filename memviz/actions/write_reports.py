"""The JSON that answers a write. These names are public: add to them, never change them."""

from dataclasses import replace

from memviz.actions.memory import Memory, View
from memviz.actions.reports import Report, agreement_report, conflict_report, entry_report
from memviz.actions.writing import Outcome
from memviz.model.agreement import THRESHOLD
from memviz.model.lifetimes import Caller
from memviz.model.times import format_time


def store_report(
    memory: Memory, outcome: Outcome, *, dry_run: bool = False, caller: Caller | None = None
) -> Report:
    entry, view = outcome.entry, _view_after(memory, caller)
    report = {
        "stored": not dry_run and outcome.proposal is None,
        "topic": entry.topic,
        "file": outcome.change.files.get(entry.id),
        "confidence": entry.confidence,
        **_outcome_report(view, outcome),
        "related": [entry_report(served, "brief") for served in memory.closest(view, entry)],
    }
    if entry.lifetime:
        report |= {"layer": entry.layer.value, "endsAt": format_time(entry.lifetime.ends)}
        report["conversation"] = entry.lifetime.conversation or None
    elif report["related"] and report["stored"]:
        report["suggestion"] = (
            "If this contradicts or replaces a related entry, say so: memory_connect from this id, "
            "with type contradicts or supersedes."
        )
    return report


def correct_report(
    memory: Memory, outcome: Outcome, action: str, caller: Caller | None = None
) -> Report:
    view = _view_after(memory, caller)
    served = view.entries.get(outcome.entry.id)
    if action == "append" and not outcome.proposal and served and served.freshness.disproved:
        still = f"The earlier text is still {served.freshness}. Replace it to put that right."
        outcome = replace(outcome, warnings=(*outcome.warnings, still))
    return {
        "corrected": outcome.proposal is None,
        "action": action,
        "newConfidence": outcome.entry.confidence,
        "trust": outcome.entry.trust.value,
        **_outcome_report(view, outcome),
    }


def connect_report(memory: Memory, outcome: Outcome, caller: Caller | None = None) -> Report:
    view = _view_after(memory, caller)
    return {"connected": outcome.proposal is None, **_outcome_report(view, outcome)}


def checkpoint_report(memory: Memory, outcome: Outcome, caller: Caller | None = None) -> Report:
    view = _view_after(memory, caller)
    return {"stored": outcome.proposal is None, **_outcome_report(view, outcome)}


def note_report(outcome: Outcome) -> Report:
    entry, warning = outcome.entry, " ".join(outcome.warnings) or None
    return {"id": entry.id, "title": entry.title, "layer": entry.layer.value, "warning": warning}


def vote_report(
    memory: Memory, outcome: Outcome, confidence: float, caller: Caller | None = None
) -> Report:
    view = _view_after(memory, caller)
    served = view.entries.get(outcome.entry.id)
    report = {
        "voted": True,
        "vote": confidence,
        "teamVerified": bool(served and served.verified),
        "agreement": served and served.agreement and agreement_report(served.agreement),
        **_outcome_report(view, outcome),
    }
    if served and not served.freshness.holds:
        report["suggestion"] = (
            f"It is still {served.freshness}, which no vote changes. Store it again or correct it."
        )
    elif confidence < THRESHOLD:
        report["suggestion"] = "A vote changes no text. If you know what is true, store that."
    return report


def _view_after(memory: Memory, caller: Caller | None) -> View:
    """With no caller the write was a person's, whom the access rules do not bind."""
    return memory.view_for(caller) if caller else memory.view().for_agents()


def _outcome_report(view: View, outcome: Outcome) -> Report:
    """What every write has to say: its warnings, and the conflicts that the entry is now in."""
    entry, proposal = outcome.entry.id, outcome.proposal
    served = view.reviewable.get(entry)
    conflicts = [
        conflict_report(view, conflict)
        for conflict in (served.conflicts if served else ())
        if not proposal or conflict.id == proposal.id
    ]
    return {"id": entry, "warning": " ".join(outcome.warnings) or None, "conflicts": conflicts}
