"""The JSON that reports on the team. These names are public: add to them, never change them."""

from memviz.actions.reports import Report
from memviz.model.times import format_time
from memviz.sync.team.run import TeamRun


def team_run_report(run: TeamRun) -> Report:
    return {
        "sent": run.sent,
        "received": run.received,
        "held": run.held,
        "rejected": run.rejected,
        "repaired": run.repaired,
        "failures": [{"remote": one.remote, "error": one.message} for one in run.failures],
        "notices": run.notices,
        "remotes": run.remotes,
        "success": not run.failed,
        "summary": run.line,
        "time": format_time(run.time),
        "dryRun": run.dry_run,
    }
