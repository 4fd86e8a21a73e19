"""What a memory looks like at one moment, and the part of that which an agent is shown."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from difflib import get_close_matches
from itertools import filterfalse
from pathlib import Path
from typing import TypeVar

from memviz.model.access import Grant, Level
from memviz.model.checkpoint import is_checkpoint, is_foreign_checkpoint
from memviz.model.conflict import Conflict, VersionConflict
from memviz.model.entry import EntryId
from memviz.model.errors import Problem, Refusal
from memviz.model.kinds import TRACE
from memviz.model.lifetimes import conversation_of
from memviz.model.secrets import redact
from memviz.model.table import Table
from memviz.recall.served import Served, topic_of
from memviz.store.config import AgentMode, Config

T = TypeVar("T")

_UNLIMITED = Grant()


@dataclass(frozen=True, slots=True, kw_only=True)
class View:
    """Plain values throughout, so it can be handed from one thread to another."""

    root: Path
    branch: str | None
    exists: bool
    config: Config
    entries: Table[EntryId, Served]
    trash: Table[EntryId, Served]
    conflicts: tuple[Conflict, ...]
    problems: tuple[Problem, ...]
    proposed: Table[EntryId, Served]
    """New entries that wait for a person to accept them. Agents are never told these."""
    reviewable: Table[EntryId, Served] = field(compare=False)
    """Whatever can be a side of a conflict: the entries, unless locked, and those that are only
    proposed. Also the notes in the trash that are offered for keeping."""
    private_for_agents: bool = False
    """There are private entries, and the user lets agents read them."""

    def find(self, entry_id: str) -> Served:
        """An entry, in the trash or not."""
        found = self.entries.get(EntryId(entry_id)) or self.trash.get(EntryId(entry_id))
        return found or look_up({**self.trash, **self.entries}, entry_id)

    @property
    def here(self) -> Table[EntryId, Served]:
        """The entries, without the checkpoints of other branches."""
        entries = self.entries
        checkpoints = entries.pick(entries.where(_is_checkpoint))
        return entries.without(
            served.id for served in checkpoints if is_foreign_checkpoint(served.entry, self.branch)
        )

    @property
    def notes(self) -> list[Served]:
        """The entries that are not for ever."""
        apart = self.entries.pick(self.entries.where(_is_set_apart))
        return [served for served in apart if served.entry.lifetime]

    @property
    def next_end(self) -> datetime | None:
        """When the next note ends. No file changes then, so only a timer can tell."""
        spans = (served.entry.lifetime for served in self.notes)
        return min((lifetime.ends for lifetime in spans if lifetime), default=None)

    def for_agents(self, conversation: str = "", grant: Grant = _UNLIMITED) -> "View":
        """As it would be if what the agent may not see had never been, and with the secrets hidden
        that got into history before they could be recognised. `Memory.view_for` supplies the
        arguments, and whatever is served to an agent comes from there."""
        view = self
        if not grant.widest.level.changes:
            view = replace(self, config=replace(self.config, agents=AgentMode.READ))
        tables = self.entries, self.proposed, self.trash
        forbidden = _forbidden(tables, grant)
        hidden = {
            served.id: served
            for table in tables
            for served in table.pick(table.where(_is_set_apart) | _among(table, forbidden))
            if served.id in forbidden or self._withholds(served, conversation)
        }
        purges = {EntryId(problem.purge) for problem in self.problems if problem.purge}
        tainted = {entry_id for table in tables for entry_id in _among(table, purges)}
        blind = grant.strictest.level is Level.NONE
        if not (hidden or tainted or blind):
            return view

        def told(table: Table[EntryId, Served]) -> Table[EntryId, Served]:
            touching = table.having(_touched, *hidden) if hidden else set()
            table = table.changed({i: _apart_from(table[i], hidden.keys()) for i in touching})
            return table.changed({i: _redacted(table[i]) for i in _among(table, tainted)}).without(
                hidden
            )

        entries, proposed, trash = map(told, tables)
        # A file is named after its entry's title, and one that cannot be read may be of any topic.
        files: Set[str | None]
        if blind:
            files = {served.file for served in entries.values()} if self.problems else set()
        else:
            files = {problem.path for problem in self.problems} - {s.file for s in hidden.values()}
        return replace(
            view,
            entries=entries,
            trash=trash,
            proposed=proposed,
            reviewable=entries.changed(proposed),
            conflicts=tuple(c for c in self.conflicts if not _involves(c, hidden.keys())),
            problems=tuple(p for p in self.problems if p.path in files),
        )

    def _withholds(self, served: Served, conversation: str) -> bool:
        entry, record = served.entry, served.record
        if entry.private and (record.locked or not self.private_for_agents):
            return True
        return bool(entry.lifetime) and (
            record.deleted or conversation_of(entry) not in ("", conversation)
        )

    def find_conflict(self, name: str) -> Conflict:
        """An open conflict, by its id or the start of that."""
        start = f"conflict-{name.removeprefix('conflict-')}"
        found = [conflict for conflict in self.conflicts if conflict.id.startswith(start)]
        if len(found) != 1 or len(start) < len("conflict-abcd"):
            raise Refusal(
                f"No open conflict has the id “{name[:200]}”. It may have been settled, or one of "
                "its entries changed. List the conflicts to see their ids."
            )
        return found[0]


def look_up(entries: Mapping[EntryId, T], entry_id: str) -> T:
    if entry_id in entries:
        return entries[EntryId(entry_id)]
    close: list[str] = [known for known in entries if len(entry_id) > 3 and entry_id in known]
    close = close or get_close_matches(EntryId(entry_id[:200]), entries, n=1, cutoff=0.85)
    hint = f"Did you mean {close[0]}?" if len(close) == 1 else "Search or list the entries for it."
    raise Refusal(f"There is no entry with the id “{entry_id[:200]}”. {hint}")


def _forbidden(tables: Sequence[Table[EntryId, Served]], grant: Grant) -> set[EntryId]:
    if grant.strictest.level is not Level.NONE:
        return set()
    forbidden: set[EntryId] = set()
    for table in tables:
        forbidden |= table.having(topic_of, *filterfalse(grant.sees, table.labels(topic_of)))
    # What sums up notes quotes them, under a topic of its own.
    near = (table[i].entry for table in tables for i in table.having(_touched, *forbidden))
    traces = (entry for entry in near if entry.kind == TRACE)
    return forbidden | {t.id for t in traces if any(ln.target in forbidden for ln in t.links)}


def _among(table: Table[EntryId, Served], ids: Set[EntryId]) -> set[EntryId]:
    return {entry_id for entry_id in ids if entry_id in table}


def _is_set_apart(served: Served) -> bool:
    return served.entry.private or bool(served.entry.lifetime)


def _is_checkpoint(served: Served) -> bool:
    return is_checkpoint(served.entry)


def _touched(served: Served) -> Iterator[EntryId]:
    """The entries that its links and conflicts name."""
    yield from (link.target for link in served.entry.links)
    for conflict in served.conflicts:
        yield from conflict.entries
        if isinstance(conflict, VersionConflict) and conflict.link:
            yield conflict.link.target


def _apart_from(served: Served, hidden: Set[EntryId]) -> Served:
    if not (served.entry.links or served.conflicts):
        return served
    links = tuple(link for link in served.entry.links if link.target not in hidden)
    conflicts = tuple(c for c in served.conflicts if not _involves(c, hidden))
    if (links, conflicts) == (served.entry.links, served.conflicts):
        return served
    record = replace(served.record, entry=replace(served.entry, links=links))
    return replace(served, record=record, conflicts=conflicts)


def _involves(conflict: Conflict, hidden: Set[EntryId]) -> bool:
    link = conflict.link if isinstance(conflict, VersionConflict) else None
    return not hidden.isdisjoint(conflict.entries) or bool(link and link.target in hidden)


def _redacted(served: Served) -> Served:
    title, content = map(redact, served.entry.text)
    attachments = tuple(
        replace(one, name=redact(one.name), text=redact(one.text))
        for one in served.entry.attachments
    )
    entry = replace(
        served.entry, title=title, content=content, phrasings=(), attachments=attachments
    )
    return replace(served, record=replace(served.record, entry=entry), suggestion=None)
