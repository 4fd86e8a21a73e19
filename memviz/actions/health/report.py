"""The figures as JSON. Those that can be long give a count and no ids."""

from memviz.actions.health.past import METHOD, Past
from memviz.actions.health.present import Health
from memviz.actions.reports import Report
from memviz.model.times import format_time


def health_report(health: Health, past: Past | None) -> Report:
    answer, use, syncs = health.answer, health.use, health.syncs
    report = {
        "grade": answer.grade,
        "headline": answer.headline,
        "reason": answer.reason,
        "entries": answer.total,
        "sound": len(answer.sound),
        "doubted": answer.doubted.entries,
        "disputed": answer.disputed.entries,
        "unchecked": len(answer.unchecked),
        "locked": len(answer.locked),
        "topics": {
            topic.name: {
                "freshness": {state: len(figure) for state, figure in topic.freshness.items()},
                "trust": {standing: len(figure) for standing, figure in topic.trust.items()},
            }
            for topic in health.topics
        },
        "served": {
            "since": use.days[0].day.isoformat(),
            "times": use.times,
            "timesInDoubt": use.doubted.times,
            "inDoubt": use.doubted.figure.entries,
        },
        "mostUsed": [{"id": served.id, "times": served.times_served} for served in use.most],
        "neverUsed": len(use.never),
        "orphans": len(health.shape.orphans),
        "groups": [len(group) for group in health.shape.groups],
        "blindSpots": [{"folder": s.folder, "commits": s.commits} for s in health.churn.spots],
        "budget": {"bytes": health.usage.bytes, "limit": health.usage.limit},
        "syncs": {
            "total": syncs.total,
            "failed": syncs.failed,
            "latest": [
                {"time": format_time(one.time), "failed": one.run.failed, "result": one.run.line}
                for one in syncs.runs
            ],
            "remotes": {remote.name: {"failure": remote.failure} for remote in syncs.remotes},
        },
        "unknown": [reason for reason in (health.churn.unknown, syncs.unknown) if reason],
    }
    if past:
        report["past"] = {
            "method": f"{METHOD} {past.caveat}".strip(),
            "days": [{"day": day.day.isoformat(), **day.counts} for day in past.days],
        }
    return report
