"""An agent's call, in a person's words."""

from collections import Counter

from memviz.model.states import Freshness
from memviz.model.text import count, count_entries
from memviz.store.access_log import Access, Effect

_TOOLS = {
    "memory_briefing": "Briefing",
    "memory_context": "Task",
    "memory_query": "Search",
    "memory_validate": "Doubts",
    "memory_stats": "Statistics",
    "memory_store": "Store",
    "memory_correct": "Correction",
    "memory_connect": "Link",
    "memory_checkpoint": "Checkpoint",
    "memory_session": "Notes",
    "memory_sync": "Sync",
    "memory_bootstrap": "Bootstrap",
    "endpoint": "Connection",
    "hook:SessionStart": "Briefing",
    "hook:PostToolUse": "Gotchas",
}
_NOTE_DEEDS = {
    "open": "opened a conversation",
    "get": "read its notes",
    "expand": "read its notes, with related entries",
    "compress": "read its notes, shortened",
    "summarize": "read a summary of its notes",
    "prune": "pruned its notes",
    "Added": "kept a note",
    "Changed": "changed a note",
    "Ended the conversation": "ended its conversation",
}
_EVENTS = {Freshness.BROKEN: "broke", Freshness.EXPIRED: "expired"}
_MOST_AGENTS = 4


def name_of(access: Access) -> str:
    if _is_vote(access):
        return "Vote"
    return _TOOLS.get(access.tool) or access.tool.removeprefix("memory_").capitalize()


def detail_of(access: Access) -> str:
    if access.tool == "memory_session" and access.effect is not Effect.REFUSED:
        return deed(access).capitalize()
    return access.detail


def deed(access: Access) -> str:
    """What follows the agent's name in a sentence."""
    if access.effect is Effect.REFUSED:
        return "was refused"
    if access.detail == "An ephemeral note" and access.effect is Effect.WRITE:
        return "wrote an ephemeral note"
    if access.tool == "memory_session" and access.detail in _NOTE_DEEDS:
        return _NOTE_DEEDS[access.detail]
    if access.effect is Effect.READ:
        return f"read {count_entries(len(access.entries))}" if access.entries else "asked"
    if access.tool in ("memory_sync", "memory_bootstrap"):
        return "synced" if access.tool == "memory_sync" else "described the repository"
    if access.detail in ("Proposed", "Unchanged"):
        return "proposed a change" if access.detail == "Proposed" else "changed nothing"
    if _is_vote(access):
        return f"{access.detail.lower()} on an entry"
    done = {"memory_connect": "linked two entries", "memory_checkpoint": "saved a checkpoint"}
    return done.get(access.tool, f"{access.detail.lower()} an entry")


def _is_vote(access: Access) -> bool:
    return access.tool == "memory_validate" and access.effect is Effect.WRITE


def served_since(agents: Counter[str], state: Freshness) -> str:
    since = f"since it {_EVENTS.get(state, 'went stale')}"
    if not agents:
        return f"No agent has been served it {since}."
    names = [
        name if len(agents) == 1 else f"{name} ({times:,})"
        for name, times in agents.most_common(_MOST_AGENTS)
    ]
    if others := len(agents) - len(names):
        names.append(count(others, "other"))
    listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    times = "once" if agents.total() == 1 else count(agents.total(), "time")
    return f"Served {times} {since}, to {listed}."
