"""Joining small packs into larger ones, since every action leaves one more to look at.

Each step leaves every revision in the store, and nothing in the mirror that the store lacks:

1. Write the joined pack to the store, and then to the mirror.
2. Delete the small ones from the mirror, and then from the store.

A crash leaves revisions that lie in two packs, which count once, and are joined the next time.
"""

from collections.abc import Iterator, Mapping, Sequence

from memviz.disk import delete, walk, write_atomically
from memviz.model.progress import silent
from memviz.store.layout import HISTORY, Layout
from memviz.store.mirror import not_in_git
from memviz.store.pack_writing import finish_pending
from memviz.store.packs import pack_bytes, pack_path, read_pack
from memviz.store.visit import Visit

PILE = 200
"""Small packs in one history, from which repacking is worth doing unasked."""
JOINED_BYTES = 2**20
"""The most in a joined pack. This bounds how long the lock is held, and what a purge rewrites."""


def groups_to_join(layout: Layout, *, committed: bool, at_least: int = 2) -> list[list[str]]:
    """It needs no lock, since `join` looks at each pack again.

    Git knows a pack by its name. Joined on two branches, the same revisions would be committed
    twice over, and deleted packs would clash in a merge. So what git holds, or is about to, stays.
    """
    groups: list[list[str]] = []
    for personal in (True,) if committed or layout.shown_to_git() else (True, False):
        sizes = _small_packs(layout, HISTORY[personal])
        if len(sizes) >= at_least:
            free = not_in_git(layout, sizes)
            sizes = {path: size for path, size in sizes.items() if path in free}
        if len(sizes) >= at_least:
            groups += _filled(sizes)
    return groups


def join(visit: Visit, group: Sequence[str]) -> int:
    """Make one pack of those in a group that are still there and sound. Returns how many went."""
    layout, personal = visit.layout, group[0].startswith(HISTORY[True])
    if visit.config.committed and not personal:
        return 0
    # A waiting pack finds its personal half by name.
    finish_pending(layout)
    # Verified again: damage that left the timestamp alone must not cost the mirror its good copy.
    packs = {path: pack for path in group if not (pack := read_pack(layout.root / path)).damage}
    by_id = {revision.id: revision for pack in packs.values() for revision in pack.revisions}
    if len(packs) < 2 or not by_id:
        return 0
    revisions = sorted(by_id.values(), key=lambda revision: revision.order)
    joined = pack_path(revisions, personal=personal)
    target = layout.inside(layout.root / joined)
    existed = target.exists()
    # Behind a link, the pack would never be found.
    if target.parent.is_symlink() or (existed and read_pack(target).damage):
        return 0
    data, old = pack_bytes(revisions), packs.keys() - {joined}
    write_atomically(target, data, precious=True)
    try:
        visit.mirror.add(joined, data)
    except OSError:
        # Otherwise each try beside a read-only mirror would leave one more copy.
        if not existed:
            delete(target)
        raise
    visit.mirror.drop(old)
    for path in old:
        delete(layout.root / path)
    visit.catch_up(silent)
    return len(old) - (not existed)


def _small_packs(layout: Layout, history: str) -> dict[str, int]:
    """With their sizes, the oldest first."""
    found = sorted(walk(layout.root / history, prefix=f"{history}/"), key=lambda f: f[1].st_mtime)
    return {
        path: status.st_size
        for path, status in found
        if path.endswith(".jsonl") and status.st_size <= JOINED_BYTES // 2
    }


def _filled(sizes: Mapping[str, int]) -> Iterator[list[str]]:
    group, room = list[str](), JOINED_BYTES
    for path, size in sizes.items():
        if size > room:
            yield group
            group, room = [], JOINED_BYTES
        group.append(path)
        room -= size
    if len(group) > 1:
        yield group
