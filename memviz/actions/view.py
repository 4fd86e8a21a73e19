"""What a memory looks like at one moment, and the part of that which an agent is shown."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import TypeVar

from memviz.model.access import Grant, Level
from memviz.model.checkpoint import is_foreign_checkpoint
from memviz.model.conflict import Conflict, VersionConflict
from memviz.model.entry import EntryId
from memviz.model.errors import Problem, Refusal
from memviz.model.kinds import TRACE
from memviz.model.lifetimes import conversation_of
from memviz.model.secrets import redact
from memviz.recall.served import Served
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
    entries: Mapping[EntryId, Served]
    trash: Mapping[EntryId, Served]
    conflicts: tuple[Conflict, ...]
    problems: tuple[Problem, ...]
    proposed: Mapping[EntryId, Served]
    """New entries that wait for a person to accept them. Agents are never told these."""
    reviewable: Mapping[EntryId, Served] = field(compare=False)
    """Whatever can be a side of a conflict: the entries, unless locked, and those that are only
    proposed. Also the notes in the trash that are offered for keeping."""
    private_for_agents: bool = False
    """There are private entries, and the user lets agents read them."""

    def find(self, entry_id: str) -> Served:
        """An entry, in the trash or not."""
        return look_up({**self.trash, **self.entries}, entry_id)

    @property
    def here(self) -> dict[EntryId, Served]:
        """The entries, without the checkpoints of other branches."""
        entries = self.entries.items()
        return {i: s for i, s in entries if not is_foreign_checkpoint(s.entry, self.branch)}

    @property
    def next_end(self) -> datetime | None:
        """When the next note ends. No file changes then, so only a timer can tell."""
        spans = (served.entry.lifetime for served in self.entries.values())
        return min((lifetime.ends for lifetime in spans if lifetime), default=None)

    def for_agents(self, conversation: str = "", grant: Grant = _UNLIMITED) -> "View":
        """As it would be if what the agent may not see had never been, and with the secrets hidden
        that got into history before they could be recognised. `Memory.view_for` supplies the
        arguments, and whatever is served to an agent comes from there."""
        view = self
        if not grant.widest.level.changes:
            view = replace(self, config=replace(self.config, agents=AgentMode.READ))
        known = {**self.entries, **self.proposed, **self.trash}
        hidden = _forbidden(known, grant) | {
            entry_id
            for entry_id, served in known.items()
            if (served.entry.private and (served.record.locked or not self.private_for_agents))
            or (
                served.entry.lifetime
                and (
                    served.record.deleted or conversation_of(served.entry) not in ("", conversation)
                )
            )
        }
        tainted = known.keys() & {problem.purge for problem in self.problems}
        blind = grant.strictest.level is Level.NONE
        if not (hidden or tainted or blind):
            return view

        def told(entries: Mapping[EntryId, Served]) -> dict[EntryId, Served]:
            kept = ((i, _apart_from(s, hidden)) for i, s in entries.items() if i not in hidden)
            return {i: _redacted(served) if i in tainted else served for i, served in kept}

        entries = told(self.entries)
        # A file is named after its entry's title, and one that cannot be read may be of any topic.
        files: Set[str | None]
        if blind:
            files = {served.file for served in entries.values()}
        else:
            files = {problem.path for problem in self.problems} - {known[i].file for i in hidden}
        return replace(
            view,
            entries=entries,
            trash=told(self.trash),
            proposed=told(self.proposed),
            reviewable=told(self.reviewable),
            conflicts=tuple(c for c in self.conflicts if not _involves(c, hidden)),
            problems=tuple(p for p in self.problems if p.path in files),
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


def _forbidden(known: Mapping[EntryId, Served], grant: Grant) -> set[EntryId]:
    if grant.strictest.level is not Level.NONE:
        return set()
    sees = cache(grant.sees)
    forbidden = {i for i, served in known.items() if not sees(served.entry.topic)}
    # What sums up notes quotes them, under a topic of its own.
    traces = (served.entry for served in known.values() if served.entry.kind == TRACE)
    return forbidden | {t.id for t in traces if any(ln.target in forbidden for ln in t.links)}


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
