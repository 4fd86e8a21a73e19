"""The JSON that reports on the team. These names are public: add to them, never change them."""

from collections.abc import Iterable

from memviz.actions.remotes import Leaving
from memviz.actions.reports import Report
from memviz.actions.rollback import Rollback
from memviz.actions.team_overview import Member, RemoteState
from memviz.model.entry import Entry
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


def member_report(member: Member) -> Report:
    return {
        "key": member.key,
        "name": member.name,
        "fingerprint": member.fingerprint,
        "status": member.status.value,
        "revisions": member.revisions,
        "held": member.held,
        "behind": member.behind,
        "lastSeen": member.last_seen and format_time(member.last_seen),
    }


def remote_report(remote: RemoteState) -> Report:
    return {
        "name": remote.name,
        "url": remote.url,
        "hasToken": remote.has_token,
        "lastSeen": remote.last_seen and format_time(remote.last_seen),
        "failure": remote.failure,
        "toSend": remote.to_send,
        "toReceive": remote.to_receive,
        "damaged": remote.damaged,
    }


def leaving_report(leaving: Leaving) -> Report:
    def named(entries: Iterable[Entry]) -> list[Report]:
        return [{"id": one.id, "topic": one.topic, "title": one.title} for one in entries]

    return {
        "entries": named(leaving.entries),
        "deleted": named(leaving.deleted),
        "revisions": leaving.revisions,
        "fromUnsharedFiles": [entry.id for entry in leaving.from_unshared_files],
        "personal": leaving.personal,
        "withSecrets": leaving.tainted,
    }


def rollback_report(rollback: Rollback) -> Report:
    return {
        "key": rollback.key,
        "since": format_time(rollback.since),
        "entries": [
            {"id": step.id, "title": step.title, "effects": [one.value for one in step.effects]}
            for step in rollback.steps
        ],
    }
