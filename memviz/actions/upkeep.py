"""Setting up a store, checking it, and putting it right."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from memviz.actions.memory import Memory
from memviz.actions.restoring import recover_store, set_backups_aside
from memviz.actions.trash import delete_entries
from memviz.disk import describe
from memviz.git import queries
from memviz.model.errors import Problem, Refusal, Remedy
from memviz.model.progress import Progress, silent, tracked
from memviz.store import repacking
from memviz.store.access import AccessFile
from memviz.store.batch import Change
from memviz.store.config import read_config
from memviz.store.recovery import Recovery
from memviz.store.store import Unwritable
from memviz.store.user_settings import read_user_settings
from memviz.store.visit import Visit

_OTHERS_TURN = 0.05
"""Seconds between two visits, in which whoever waits for the lock can take it."""


@dataclass(frozen=True, slots=True)
class Setup:
    folder: Path
    committed: bool
    warning: str | None


def init_store(memory: Memory, *, committed: bool | None = None) -> Setup:
    """Create the store if need be. `committed` chooses whether it travels with the code."""

    if committed and (remotes := memory.team.read().remotes):
        raise Refusal(
            "This memory is shared by team sync, and cannot be committed with the code too. "
            f"To switch, first run memviz remote remove {next(iter(remotes))}."
        )

    def set_up(visit: Visit) -> Setup:
        layout = visit.layout
        if committed is None or committed == visit.config.committed:
            return Setup(layout.root, visit.config.committed, None)
        if not layout.owner.git_dir:
            raise Refusal(f"{layout.owner.root} is not a git repository. Run git init first.")
        visit.configure(("committed",), committed)
        layout.write_git_files(committed=committed)
        path = layout.owner.relative(layout.config)
        status = queries.status(layout.owner, [path])
        warning = None
        if committed and status and status.ignores(path):
            warning = f"Another ignore rule still hides {path} from git. Remove that rule."
        return Setup(layout.root, committed, warning)

    return memory.store.visit(set_up, create=True)


def examine(memory: Memory, progress: Progress = silent) -> list[Problem]:
    """Verify every pack afresh, and check the index, git, settings, access rules and the key."""
    problems = []
    try:
        if memory.store.layout().exists():
            memory.store.visit(lambda visit: visit.verify(progress), progress)
    except Unwritable as refusal:
        problems.append(Problem(memory.checkout.relative(memory.store.layout().root), str(refusal)))
    reported = {problem.path for problem in problems}
    view = memory.view(progress)
    problems += (p for p in view.problems if p.path not in reported)
    problems += (Problem(s.id, s.entry.content) for s in view.entries.values() if s.record.locked)
    if reason := queries.trouble(memory.checkout):
        problems.append(Problem(".git", f"Diffs and commits cannot be shown: {reason}."))
    access, identity = AccessFile(memory.checkout), memory.identity
    checks: list[tuple[Path, Callable[[], object]]] = [
        (memory.user_settings.parent, lambda: read_user_settings(memory.user_settings)),
        (access.path.parent, access.read),
        (memory.user_settings.parent, lambda: identity.exists() and identity.signing_key()),
    ]
    for place, check in checks:
        try:
            check()
        except (Refusal, OSError) as error:
            message = describe(error) if isinstance(error, OSError) else str(error)
            problems.append(Problem(str(place), message))
    return problems


def repack(memory: Memory, progress: Progress = silent, *, unasked: bool = False) -> int:
    """Join small packs, and return how many fewer there are. `unasked`, only a pile of them."""
    layout = memory.store.layout()
    groups = repacking.groups_to_join(
        layout,
        committed=read_config(layout.config).committed,
        at_least=repacking.PILE if unasked else 2,
    )
    fewer = 0
    for group in tracked(groups, "Repacking history", progress):
        fewer += memory.store.visit(partial(repacking.join, group=group), progress)
        time.sleep(_OTHERS_TURN)
    return fewer


def recover(memory: Memory, progress: Progress = silent) -> Recovery:
    """Bring back lost history, and write damaged or vanished files again from it."""
    return recover_store(memory, progress)


def trash_vanished(memory: Memory) -> Change:
    """Agree that the entries whose files vanished together were meant to go."""
    vanished = memory.store.visit(lambda visit: set(visit.tree.vanished))
    return delete_entries(memory, memory.person(), sorted(vanished))


def forget_lost(memory: Memory) -> Path | None:
    """Stop offering to recover lost history. Returns where its copy now lies."""
    lost = any(problem.remedy is Remedy.RECOVER for problem in memory.store.read().problems)
    if lost or not memory.store.layout().exists():
        set_backups_aside(memory)
    return memory.store.set_lost_aside()
