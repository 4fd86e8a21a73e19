"""Making an entry private, or ordinary again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from memviz.actions.backing_up import back_up_again
from memviz.actions.memory import Memory, live
from memviz.actions.purge import finish_erasing, remains_of
from memviz.model.entry import Entry, EntryId, new_id
from memviz.model.errors import Problem, Refusal
from memviz.model.revision import Action
from memviz.model.sealing import new_private_id
from memviz.store.batch import Batch
from memviz.store.layout import HISTORY
from memviz.store.resealing import copy_history
from memviz.store.visit import Visit

KEEP_THE_KEY = (
    "Without its key a private entry cannot be read, and no backup holds the key. Export it, in "
    "Settings or with memviz key export."
)


@dataclass(frozen=True, slots=True)
class Converted:
    entry: Entry
    """Under its new id."""
    warnings: tuple[str, ...]


def plan_privacy(memory: Memory, entry_id: str, *, private: bool) -> tuple[str, ...]:
    """What a person should know first, a sentence each. Nothing is changed."""
    return memory.store.visit(
        lambda visit: tuple(_warnings(memory, visit, _subject(visit, entry_id, private)))
    )


def set_privacy(memory: Memory, entry_id: str, *, private: bool) -> Converted:
    """The entry gets a new id, with its history and the links to it. Undo cannot take it back."""
    person = memory.person()

    def convert(visit: Visit) -> tuple[Converted, Problem | None]:
        old, batch = _subject(visit, entry_id, private), visit.begin(person)
        warnings = tuple(_warnings(memory, visit, old))
        new = new_private_id() if private else new_id(old.topic)
        whole = visit.index.revisions(r.id for r in batch.history(old.id).revisions)
        copy_history(batch, whole, new, memory.identity.own_keys(), private=private)
        _redirect_links(batch, old.id, new)
        # In the same pack as the copy, so that no crash leaves one without the other.
        batch.purge(old.id)
        entry = visit.commit(batch).after[new].entry
        try:
            back_up_again(memory, visit)
        except Refusal as refusal:
            warnings += (f"No backup holds it now. {refusal}",)
        return Converted(entry, warnings), visit.purges.problem

    done, shortfall = memory.store.visit(convert)
    if faults := finish_erasing(memory, shortfall):
        raise Refusal(
            " ".join([f"It is now {done.entry.id}, but its old form is not all erased.", *faults])
        )
    return done


def _subject(visit: Visit, entry_id: str, private: bool) -> Entry:
    record = live(visit.index.records(), entry_id)
    entry = record.entry
    if record.locked:
        raise Refusal(entry.content)
    if entry.private == private:
        raise Refusal(f"“{entry.title}” is {'already' if private else 'not'} private.")
    if entry.pointer:
        raise Refusal(
            f"“{entry.title}” stands for a decision record, which anyone with the repository reads."
        )
    if file := next((file for file in visit.tree.unreadable if file.entry == entry.id), None):
        raise Refusal(f"Put {file.path} right first, or its words would be lost. {file.reason}")
    return entry


def _warnings(memory: Memory, visit: Visit, entry: Entry) -> Iterator[str]:
    if entry.private:
        if not replace(entry, private=False).personal:
            yield "Its earlier versions and attachments are shared too, wherever this memory is."
        return
    if any(pack.startswith(HISTORY[False]) for pack in visit.index.packs_of(entry.id)) and (
        visit.config.committed or memory.team.read().remotes
    ):
        yield "It leaves the shared memory, so your teammates lose it."
    if entry.imported and entry.imported.file:
        yield f"It was imported from {entry.imported.file}. Take it out there too."
    yield from remains_of(memory, visit, [entry.id])


def _redirect_links(batch: Batch, old: EntryId, new: EntryId) -> None:
    for record in batch.records.values():
        entry = record.entry
        links = tuple(replace(ln, target=new) if ln.target == old else ln for ln in entry.links)
        if links != entry.links and entry.id != old and not record.deleted:
            batch.put(replace(entry, links=links), Action.LINK)
