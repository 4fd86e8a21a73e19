"""Erasing for good what has lain in the trash longer than `trash_days`."""

from collections.abc import Iterator
from datetime import timedelta

from memviz.actions.memory import Memory
from memviz.model.entry import EntryId
from memviz.model.text import count
from memviz.store.config import Config, read_config
from memviz.store.layout import HISTORY
from memviz.store.user_settings import read_user_settings
from memviz.store.visit import Visit


def overdue(memory: Memory, visit: Visit, days: int) -> Iterator[EntryId]:
    now, own = memory.clock(), memory.identity.own_keys()
    travels = _purges_travel(memory, visit.config)
    for entry_id, record in visit.index.records().items():
        entry = record.entry
        ends = entry.lifetime.ends if entry.lifetime else None
        if not (record.deleted or (ends and ends <= now)) or record.unaccepted or record.conflicts:
            continue
        # Their ids come from their origin, so a purge would bar them from every later import.
        if entry.pointer or entry.imported:
            continue
        revisions = visit.index.history(entry_id).revisions
        shared = any(pack.startswith(HISTORY[False]) for pack in visit.index.packs_of(entry_id))
        if shared and (travels or any(revision.key not in own for revision in revisions)):
            continue
        # The latest of them all, since the clock may have been behind at the deletion.
        moments = [revision.time for revision in revisions]
        since = max([*moments, ends] if ends and not record.deleted else moments)
        if (now - since) / timedelta(days=1) > days:
            yield entry_id


def retention(memory: Memory) -> str | None:
    """What the setting means for this memory. None while it is off."""
    if not (days := read_user_settings(memory.user_settings).trash_days):
        return None
    rule = f"What lies in the trash for over {count(days, 'day')} is erased, from backups too."
    if _purges_travel(memory, read_config(memory.store.layout().config)):
        return (
            f"{rule} Here that applies only to personal entries: this memory is shared, and "
            "erasing the others would erase them for everyone."
        )
    return rule


def _purges_travel(memory: Memory, config: Config) -> bool:
    team = memory.team.read()
    # Damaged settings may be those of a committed store.
    return bool(config.committed or config.damage or team.remotes or team.accepted)
