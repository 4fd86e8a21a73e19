"""The JSON that reports a sync. These names are public: add to them, never change them."""

from datetime import datetime

from memviz.actions.reports import Report
from memviz.actions.team_reports import team_run_report
from memviz.actions.whole_sync import WholeSync
from memviz.model.times import format_time
from memviz.sync.knowledge.run import Failure, Fate, Run
from memviz.sync.knowledge.state import DURATION_BOUNDS_MS, State


def whole_sync_report(done: WholeSync, most: int | None = None) -> Report:
    """With `most`, its lists are cut to that length. The counts stay whole."""
    report = sync_report(done.knowledge, most) if done.knowledge else {"knowledge": None}
    note = {"note": done.note} if done.note else {}
    return {**report, "team": done.team and team_run_report(done.team), **note}


def sync_report(knowledge: Run, most: int | None = None) -> Report:
    report = run_report(knowledge)
    cut = {name: v[:most] for name, v in report.items() if isinstance(v, list) and v[:most] != v}
    said = {"truncated": f"Only the first {most} {' and '.join(cut)} are listed."} if cut else {}
    return {"knowledge": report | cut, "team": None, **said}


def run_report(run: Run) -> Report:
    return {
        **{fate.value: run.count(fate) for fate in Fate},
        "unchanged": run.unchanged,
        "deferred": run.deferred,
        "failures": [_failure_report(failure) for failure in run.failures],
        "skipped": [
            {"origin": one.origin or None, "path": one.path, "reason": one.reason}
            for one in run.skipped
        ],
        "success": not run.failed,
        "summary": run.line,
        "conflicts": list(run.waiting),
        "notices": [_failure_report(notice) for notice in run.notices],
        "items": [
            {
                "id": item.entry,
                "origin": item.origin or None,
                "path": item.path,
                "result": item.fate.value,
                "conflict": item.conflict,
            }
            for item in run.items
        ],
        "time": format_time(run.time),
        "operation": run.operation,
        "trigger": run.trigger.value,
        "dryRun": run.dry_run,
        "durationMs": run.duration_ms,
    }


def metrics_report(state: State, now: datetime) -> Report:
    def counted(name: str) -> int:
        return state.counters.get(name, 0)

    bounds = *map(str, DURATION_BOUNDS_MS), "more"
    return {
        "sync.operations.total": counted("operations"),
        "sync.operations.duration": {
            "count": counted("operations"),
            "sumMs": counted("duration"),
            "buckets": {bound: counted(f"within {bound}") for bound in bounds},
        },
        "sync.items.added": counted(Fate.ADDED),
        "sync.items.updated": counted(Fate.UPDATED),
        "sync.items.deleted": counted(Fate.DELETED),
        "sync.conflicts.total": counted("conflicts"),
        "sync.failures.total": counted("failures"),
        "sync.state.age": state.last_sync and int((now - state.last_sync).total_seconds()),
    }


def _failure_report(failure: Failure) -> Report:
    return {
        "code": failure.code.value,
        "error": failure.message,
        "origin": failure.origin or None,
        "path": failure.path,
        "failedAt": format_time(failure.time),
        "retryCount": failure.retries,
        "retryable": failure.code.retryable,
    }
