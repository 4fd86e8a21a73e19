"""What a pack from a remote may not hold, however well it is signed."""

from dataclasses import replace
from pathlib import PurePosixPath

from memviz.model.revision import Kind, Revision
from memviz.store.packs import Pack, parse_pack
from memviz.store.team import KEY

MAX_DEPTH = 64


def read_remote_pack(path: str, data: bytes) -> Pack:
    pack = parse_pack(data, PurePosixPath(path).stem)
    faults = {r.id: fault for r in pack.revisions if (fault := _fault(r))}
    kept = tuple(revision for revision in pack.revisions if revision.id not in faults)
    return replace(pack, revisions=kept, faults=(*pack.faults, *faults.values()))


def _fault(revision: Revision) -> str | None:
    # It would land among the user's own preferences, and in every briefing.
    if revision.entry and revision.entry.personal:
        return f"A personal entry, {revision.entry_id}, was rejected."
    # Carrying it out would erase the purge too, and the entry would come back at every sync.
    if revision.kind == Kind.PURGE and "data" in revision.fields:
        return "A purge that holds text was rejected."
    # In another spelling, a key could be neither accepted nor revoked.
    if not KEY.fullmatch(revision.key):
        return "A revision was rejected, since its key is not in lower-case hex."
    # Near Python's limit, it would verify here and overflow the stack wherever that is deeper.
    if _is_too_deep(revision):
        return f"A revision was rejected, since it is nested more than {MAX_DEPTH} deep."
    return None


def _is_too_deep(revision: Revision) -> bool:
    level: list[object] = [revision.fields]
    for _ in range(MAX_DEPTH):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
        if not level:
            return False
    return True
