"""Claude Code's hooks: the briefing as a session starts, and a file's gotchas as it is touched.

One runs after every read and edit, and most have nothing to say. Those are told apart here from a
small cache, before the store is so much as imported.
"""

import json
import logging
import os
import shutil
import time
from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import Any

from memviz.disk import as_spelt, path_signature, signature, walk, write_atomically
from memviz.git.checkout import Checkout, find_checkout
from memviz.model.text import short_hash
from memviz.store.home import home
from memviz.store.layout import GUEST, Layout, find_layout

FILE_TOOLS = "Read", "Edit", "MultiEdit", "Write", "NotebookEdit"

_SESSION_SECONDS = 7 * 24 * 3600

log = logging.getLogger(__name__)


class Event(StrEnum):
    SESSION_START = "SessionStart"
    AFTER_TOOL = "PostToolUse"


def answer(folder: Path, event: Event, call: Mapping[str, Any]) -> str:
    """What to add to Claude's context, which may be nothing. `call` is what Claude Code sent."""
    checkout = find_checkout(folder)
    layout = find_layout(checkout)
    if not layout.memory.is_dir():
        return ""
    notes = HookNotes(layout, call)
    if event is Event.SESSION_START:
        from memviz.actions.hook_replies import briefing

        notes.begin(forget=call.get("source") != "resume")
        tree = _work_tree(checkout, Path(call.get("cwd") or folder))
        return briefing(tree, new_session=call.get("source") != "compact")

    tool_input = call.get("tool_input", {})
    name = tool_input.get("file_path") or tool_input.get("notebook_path")
    found = name and _locate(checkout, Path(call.get("cwd") or folder, name))
    if not found or not notes.may_have_gotchas(*found):
        return ""
    from memviz.actions.hook_replies import gotchas

    return gotchas(*found, notes)


class HookNotes:
    """What one run of a hook leaves for the next. All of it is hashes, and safe to delete."""

    def __init__(self, layout: Layout, call: Mapping[str, Any]) -> None:
        self._layout = layout
        self._folder = layout.inside(layout.local / "hooks")
        self._places = self._folder / "places.json"
        # A subagent shares the session's id, but not its context.
        session = call.get("session_id"), call.get("agent_id")
        self._session = layout.inside(self._folder / short_hash(*session)) if any(session) else None
        self._stamp = ""

    def begin(self, *, forget: bool) -> None:
        """`forget` is for a context that was cleared or compacted."""
        for folder in self._folder.glob("*/"):
            over = time.time() - folder.stat().st_mtime > _SESSION_SECONDS
            if over or (forget and folder == self._session):
                shutil.rmtree(folder, ignore_errors=True)

    def may_have_gotchas(self, checkout: Checkout, path: str) -> bool:
        files = walk(self._layout.memory, skip=lambda name: name in ("local", f"{GUEST}/local"))
        # Git's index changes when a cited file is renamed.
        renames = checkout.git_dir and path_signature(checkout.git_dir / "index")
        # The user's settings say whether agents are told private entries.
        settings = path_signature(home() / "settings.toml")
        stored = sorted((name, signature(s)) for name, s in files)
        self._stamp = short_hash(stored, renames, settings)
        try:
            places = set(json.loads(self._places.read_bytes())[self._stamp])
        except (OSError, LookupError, TypeError, ValueError) as error:
            log.debug("The places with gotchas are not known: %r", error)
            return True
        around = path, *map(str, PurePosixPath(path).parents)
        return not places.isdisjoint(map(short_hash, around))

    def note_places(self, places: Iterable[str]) -> None:
        """The files and folders that gotchas are about, as the memory was when last asked."""
        known = {self._stamp: sorted({short_hash(place or ".") for place in places})}
        try:
            if self._layout.local.is_dir():
                write_atomically(self._places, json.dumps(known).encode())
        except OSError as error:
            log.warning("The places with gotchas were not noted: %s", error)

    def first_time(self, text: str) -> bool:
        """True once a session. Hooks run side by side, so making a file is what decides."""
        if not self._session:
            return True
        try:
            self._session.mkdir(parents=True, exist_ok=True)
            (self._session / short_hash(text)).touch(exist_ok=False)
        except FileExistsError:
            return False
        except OSError as error:
            log.warning("This may be told again: %s", error)
        return True


def _work_tree(checkout: Checkout, folder: Path) -> Checkout:
    """The linked work tree of this repository that a folder is in, or else the checkout."""
    around = find_checkout(folder) if folder.is_dir() else checkout
    return around if around.main == (checkout.main or checkout) else checkout


def _locate(checkout: Checkout, file: Path) -> tuple[Checkout, str] | None:
    """The work tree of this repository that a file is in, and its path there."""
    file = as_spelt(Path(os.path.realpath(file)))
    tree = _work_tree(checkout, file.parent)
    return (tree, tree.relative(file)) if file.is_relative_to(tree.root) else None
