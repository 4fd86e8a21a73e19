"""Recording what agents do with the memory. A preview in the window records nothing."""

from collections import Counter
from collections.abc import Iterable, Sequence

from memviz.actions.memory import Memory
from memviz.actions.writing import Outcome
from memviz.disk import legible
from memviz.model.entry import EntryId, Layer
from memviz.model.text import shorten
from memviz.recall.served import Served
from memviz.store import access_log
from memviz.store.access_log import Access, Effect
from memviz.store.erasing import purged_ids
from memviz.store.secrets import find_secret

_LONGEST_DETAIL = 200


def note_read(
    memory: Memory, agent: str, tool: str, told: Sequence[Served], detail: str = ""
) -> None:
    memory.ephemera.touch(served.id for served in told)
    told = [served for served in told if served.entry.layer is not Layer.EPHEMERAL]
    memory.store.note_access(served.id for served in told)
    if any(served.entry.private for served in told):
        detail = ""  # What found it may be its own words.
    doubted = (served.id for served in told if not served.freshness.holds)
    note_call(memory, agent, tool, Effect.READ, (served.id for served in told), detail, doubted)


def note_write(
    memory: Memory, agent: str, tool: str, outcome: Outcome, also: Iterable[EntryId] = ()
) -> None:
    """The log holds no word of the entry, only what became of it."""
    entry, change = outcome.entry.id, outcome.change
    if outcome.entry.layer is Layer.EPHEMERAL:
        note_call(memory, agent, tool, Effect.WRITE, detail="An ephemeral note")
        return
    if outcome.proposal:
        result = "Proposed"
    elif not change.revisions:
        result = "Unchanged"
    elif change.after[entry].deleted:
        result = "Deleted"
    else:
        result = "Changed" if change.before[entry] else "Added"
    note_call(memory, agent, tool, Effect.WRITE, (entry, *also), result)


def note_refusal(
    memory: Memory, agent: str, tool: str, message: str, named: Iterable[object]
) -> None:
    """The message may quote the entries that the call `named`, and a purge must find it."""
    entries = (EntryId(_fit_to_log(name)) for name in named if isinstance(name, str))
    note_call(memory, agent, tool, Effect.REFUSED, entries, message)


def served_in_doubt(accesses: Sequence[Access], served: Served) -> Counter[str]:
    """How often each agent has been told an entry since it went stale."""
    agents: Counter[str] = Counter()
    for access in reversed(accesses):
        if served.freshness.holds or access.time < served.entry.checked:
            break
        if served.id in access.doubted:
            agents[access.agent] += 1
        elif served.id in access.entries and access.serves:
            break
    return agents


def note_call(
    memory: Memory,
    agent: str,
    tool: str,
    effect: Effect,
    entries: Iterable[EntryId] = (),
    detail: str = "",
    doubted: Iterable[EntryId] = (),
) -> None:
    access = Access(
        time=memory.clock(),
        agent=_fit_to_log(agent),
        tool=tool,
        effect=effect,
        detail=_fit_to_log(detail),
        entries=tuple(entries),
        doubted=tuple(doubted),
    )
    local = memory.store.layout().local
    access_log.append(local, access, lambda: purged_ids(local))


def _fit_to_log(text: str) -> str:
    kind = find_secret(text)
    return f"(held {kind})" if kind else shorten(legible(text), _LONGEST_DETAIL)
