"""Erasing entries for good. Only a person can, and nothing takes it back."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memviz.actions.backing_up import out_of_reach
from memviz.actions.memory import Memory, look_up
from memviz.actions.team_sync import forget_fetched, is_shared
from memviz.disk import describe
from memviz.git import queries
from memviz.git.depot import BRANCH
from memviz.model.entry import EntryId
from memviz.model.errors import Problem, Refusal
from memviz.model.revision import Action
from memviz.store.erasing import purged_ids
from memviz.store.error_log import forget_errors
from memviz.store.layout import HISTORY
from memviz.store.visit import Visit
from memviz.sync.team.post import Busy

_SENTENCE = re.compile(r"[^.!?\n]{20,}")


@dataclass(frozen=True, slots=True)
class Purge:
    entries: tuple[EntryId, ...]
    remains: tuple[str, ...]
    """Where their words are known to live on, out of a purge's reach, a sentence each."""


def plan_purge(memory: Memory, ids: Sequence[str]) -> Purge:
    """What a purge would do. Nothing is erased."""
    return memory.store.visit(lambda visit: _plan(memory, visit, ids))


def purge_entries(memory: Memory, ids: Sequence[str]) -> Purge:
    """Erase entries, live or in the trash, with all their history."""
    person = memory.person()

    def purge(visit: Visit) -> tuple[Purge, Problem | None]:
        plan, batch = _plan(memory, visit, ids), visit.begin(person)
        for entry in plan.entries:
            batch.purge(entry)
        visit.commit(batch)
        return plan, visit.purges.problem

    done, shortfall = memory.store.visit(purge)
    if faults := finish_erasing(memory, shortfall):
        raise Refusal(" ".join(["The purge is not finished.", *faults]))
    return done


def finish_erasing(memory: Memory, shortfall: Problem | None) -> list[str]:
    """Clear what lies outside the store. Returns what is still to be done, a sentence each."""
    faults = [shortfall.message] if shortfall else []
    try:
        forget_fetched(memory)
    except Busy:
        faults.append(
            "The entry is erased, but a running sync is using the copy fetched from the team, "
            "which may still hold it. The next sync clears that copy."
        )
    except Refusal as refusal:
        faults.append(f"What was fetched from the team may still hold it. {refusal}")
    try:
        forget_errors()
    except OSError as error:
        faults.append(f"Delete the error log, which may quote the text ({describe(error)}).")
    return faults


def purged_entries(memory: Memory) -> frozenset[str]:
    """As of the last time that any process looked."""
    return purged_ids(memory.store.layout().local)


def _plan(memory: Memory, visit: Visit, ids: Sequence[str]) -> Purge:
    records = visit.index.records()
    if spent := visit.purges.entries.intersection(ids):
        raise Refusal(f"{min(spent)} has been purged already.")
    entries = tuple(look_up(records, one).entry.id for one in dict.fromkeys(ids))
    return Purge(entries, tuple(remains_of(memory, visit, entries)))


def remains_of(memory: Memory, visit: Visit, entries: Sequence[EntryId]) -> Iterator[str]:
    layout, index = visit.layout, visit.index
    store = layout.owner.relative(layout.root)
    packs = {f"{store}/{pack}" for entry in entries for pack in index.packs_of(entry)}
    if not packs.isdisjoint(queries.ever_committed(layout.owner, f"{store}/{HISTORY[False]}")):
        yield (
            "Git's commits still hold it, as do other clones. "
            "Only rewriting the repository's history takes it out of those."
        )
    shared = any(pack.startswith(HISTORY[False]) for one in entries for pack in index.packs_of(one))
    if shared and is_shared(memory):
        yield (
            f"If it was synced, the git history of the branch {BRANCH} on the team's remotes still "
            "holds it. The next sync purges it for your teammates. Then delete that branch on each "
            "remote, and a sync remakes it without."
        )
    yield from out_of_reach(visit)
    revisions = [revision for entry in entries for revision in index.history(entry).revisions]
    origins = {str(r.fields.get("origin")) for r in revisions if r.action == Action.IMPORT}
    for path in (layout.memory / origin for origin in sorted(origins)):
        if os.path.lexists(path):
            yield (
                f"It came from {memory.checkout.relative(path)}, another tool's file, "
                "which memviz never changes. Take it out there too."
            )
    versions = [revision.entry for revision in revisions if revision.entry]
    contents = {text for v in versions for _, text in (v.text, *v.phrasings)}
    records = index.records()
    same = index.entries_saying(contents).intersection(records).difference(entries)
    for other in sorted(same):
        yield f"The entry {other} has the same words, or once had. Purge that too."
    sentences = {one.strip() for text in contents for one in _SENTENCE.findall(text)}
    for entry in (record.entry for record in records.values()):
        linked = any(link.target in entries for link in entry.links)
        quotes = linked and any(sentence in entry.content for sentence in sentences)
        if quotes and not entry.private and entry.id not in {*same, *entries}:
            yield f"The entry {entry.id} links to it and quotes it. Purge that too."
