"""Syncing with decision records, taking a sync back, and what is known of past ones."""

import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakKeyDictionary

from memviz.actions.memory import Memory
from memviz.actions.undo import Overtaken, revert
from memviz.disk import decode
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.history import History
from memviz.model.pointer import LAYERS, RECORD_TYPES, Pointer
from memviz.model.progress import Progress, silent
from memviz.model.record import derive_record
from memviz.model.revision import RevisionId
from memviz.store.batch import Change
from memviz.store.visit import Visit
from memviz.sync.knowledge import origins, reading
from memviz.sync.knowledge.bridge import SYNC, Bridge
from memviz.sync.knowledge.errors import Code, SyncError
from memviz.sync.knowledge.run import Run, SyncOptions
from memviz.sync.knowledge.shelf import RecordCache, read_file
from memviz.sync.knowledge.state import Files, State

__all__ = ["Run", "SyncOptions"]

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Kept:
    cache: RecordCache = field(default_factory=RecordCache)
    turn: threading.Lock = field(default_factory=threading.Lock)


_kept: WeakKeyDictionary[Memory, _Kept] = WeakKeyDictionary()


def run_sync(memory: Memory, options: SyncOptions, progress: Progress = silent) -> Run:
    """What fails is in the result. Only a wrong request or damaged settings are refused."""
    return sync(memory, options, progress)[0]


def sync(memory: Memory, options: SyncOptions, progress: Progress = silent) -> tuple[Run, Change]:
    """The same, with the change by which to undo it."""
    for kind, given, known in (
        ("type", options.types, RECORD_TYPES),
        ("layer", options.layers, LAYERS),
    ):
        for wrong in set(given) - set(known):
            raise Refusal(f"“{wrong[:50]}” is not a {kind}. Use one of: {', '.join(known)}.")
    kept = _kept.setdefault(memory, _Kept())
    bridge = Bridge(
        store=memory.store,
        checkout=memory.checkout,
        cache=kept.cache,
        options=options,
        now=memory.clock(),
        progress=progress,
        take_back=lambda change: revert(memory, change, actor=SYNC),
    )
    with kept.turn:
        return bridge.run()


def undo_last_sync(memory: Memory) -> Change:
    """Roll the pointers and the state back to before the last sync that changed anything."""
    changes = (
        memory.store.visit(partial(_change_of, written=checkpoint.revisions))
        for checkpoint in Files(memory.store.layout()).checkpoints()
    )
    if not (change := next((change for change in changes if change.revisions), None)):
        raise Refusal("There is no sync to undo. Only the last that changed a pointer can be.")
    try:
        return revert(memory, change)
    except Overtaken as refusal:
        raise SyncError(Code.ROLLBACK_FAILED, str(refusal)) from refusal


def sync_state(memory: Memory) -> State:
    try:
        return Files(memory.store.layout()).state()
    except SyncError as error:
        log.info("%s The next sync reports that, and starts it afresh.", error)
        return State()


def past_runs(memory: Memory) -> list[Run]:
    """The newest first."""
    return Files(memory.store.layout()).runs()[::-1]


def record_text(memory: Memory, pointer: Pointer) -> str:
    """The whole record as Markdown, as it is on this machine now."""
    root = memory.root
    if pointer.origin:
        specs = [s for s in origins.configured(memory.checkout) if s.key == pointer.origin]
        if not specs:
            raise Refusal(
                f"The record is in {pointer.origin}. Add that in Settings to read it here."
            )
        root = origins.reach(specs[0], fetch=False, timeout=10, progress=silent).root
    if not (root / pointer.path).exists():
        raise Refusal(f"The record {pointer.path} is not in this checkout.")
    return reading.as_markdown(pointer.path, decode(read_file(root, pointer.path)))


def _change_of(visit: Visit, written: Mapping[EntryId, tuple[RevisionId, ...]]) -> Change:
    revisions, before, after = [], {}, {}
    for entry, ids in written.items():
        history = visit.index.history(entry).revisions
        if own := [revision for revision in history if revision.id in ids]:
            revisions += own
            earlier = [revision for revision in history if revision.order < own[0].order]
            before[entry] = derive_record(History(earlier))
            if record := derive_record(History([*earlier, *own])):
                after[entry] = record
    return Change(tuple(revisions), before, after)
