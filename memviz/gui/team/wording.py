"""The team, in the user's terms."""

from collections.abc import Sequence

from memviz.actions.remotes import Leaving
from memviz.actions.team_overview import Member, Overview, RemoteState, Status
from memviz.model.text import count, count_entries, shorten, tally
from memviz.model.times import ago

STATUSES = {
    Status.YOU: ("You", "accent"),
    Status.NEW: ("Not accepted", "stale"),
    Status.ACCEPTED: ("Accepted", "fresh"),
    Status.REVOKED: ("Revoked", "broken"),
}
"""A badge's text and colour."""


def name(member: Member) -> str:
    return shorten(member.label, 40)


def arrows(overview: Overview) -> str:
    ways = ("↑", overview.to_send), ("↓", overview.to_receive + overview.held)
    return " ".join(f"{arrow}{number:,}" for arrow, number in ways if number)


def waiting(overview: Overview) -> str:
    moves = (overview.to_send, "to send"), (overview.to_receive, "to receive")
    parts = [tally([*moves, (overview.held, "held")])]
    parts += (f"{remote.name} was not reached" for remote in overview.remotes if remote.failure)
    return f"Team: {', '.join(filter(None, parts)) or 'nothing waiting'}"


def held(members: Sequence[Member]) -> str:
    changes = sum(member.held for member in members)
    first, are = members[0], "is" if changes == 1 else "are"
    whose = f"a new key, named “{name(first)}”," if first.name else "a new key"
    if len(members) > 1:
        return f"{count(changes, 'change')} from {len(members):,} new keys are held for you."
    return f"{count(changes, 'change')} from {whose} {are} held until you accept it."


def seen(member: Member) -> str:
    if member.behind is None:
        return "Unknown until they sync"
    if member.behind:
        return f"All but {member.behind:,} of the changes here"
    return "Every change here"


def last_seen(member: Member) -> str:
    return ago(member.last_seen).capitalize() if member.last_seen else "Never"


def remote_line(remote: RemoteState) -> str:
    moves = [(remote.to_send, "to send"), (remote.to_receive, "to receive")]
    reached = "Last reached" if remote.failure else "Reached"
    parts = [
        f"{reached} {ago(remote.last_seen)}" if remote.last_seen else "Never reached",
        f"holds {count(remote.revisions, 'change')}" if remote.last_seen else "",
        tally(moves),
        count(remote.damaged, "damaged file") if remote.damaged else "",
        "with a token" if remote.has_token else "",
    ]
    return " · ".join(filter(None, parts))


def removal(remote: RemoteState, *, last: bool) -> list[str]:
    lines = ["What was sent stays there, and what was received stays here."]
    if remote.to_send:
        lines.append(f"It still lacks {count(remote.to_send, 'change')} from here.")
    if remote.has_token:
        lines.append("Its token is forgotten, so adding it again needs the token again.")
    if last:
        lines.append("It is your only remote, so nothing more is shared with the team.")
    return lines


def leaves(leaving: Leaving) -> str:
    parts = [count_entries(len(leaving.entries))] if leaving.entries else []
    if leaving.deleted:
        parts.append(f"{len(leaving.deleted):,} in the trash or only proposed")
    if not parts:
        return "Your name and your public key. There are no entries to send yet."
    return f"{' and '.join(parts)}, with every earlier version. Your name and public key go too."


def private(entries: int) -> str:
    files, them, stand = (
        ("a file", "it", "It is") if entries == 1 else ("files", "them", "They are")
    )
    return (
        f"{count_entries(entries)} came from {files} that git does not share, so your team may "
        f"never have seen {them}. {stand} first in the list."
    )


def stays(leaving: Leaving) -> str:
    personal = count(leaving.personal, "personal entry", "personal entries")
    parts = [personal] * bool(leaving.personal)
    if leaving.tainted:
        parts.append(f"{count_entries(leaving.tainted)} with a secret in the history")
    if not parts:
        return "Personal entries never leave. Your files, index and branches are not touched."
    return f"Staying here: {' and '.join(parts)}. Your files, index and branches are not touched."
