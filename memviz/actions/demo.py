"""A small repository with a past, made by playing the story in `resources/demo`.

Entries go through the ordinary actions and code through git, so every state is computed.
"""

import hashlib
import os
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from filelock import FileLock

from memviz.actions.links import add_link
from memviz.actions.memory import Memory
from memviz.actions.serving import briefing_reply, context_reply
from memviz.actions.trash import delete_entries
from memviz.actions.usage import note_read
from memviz.actions.writing import Draft, confirm_entries, correct_entry, store_entry
from memviz.bundled import RESOURCES
from memviz.disk import delete, delete_folder
from memviz.git.run import NOWHERE, GitError, run_git
from memviz.model import times
from memviz.model.entry import EntryId, Json, Trust
from memviz.model.errors import Refusal
from memviz.model.revision import Actor, ActorKind, Heads
from memviz.store.home import home
from memviz.store.layout import MEMORY

STORY = RESOURCES / "demo"

_MARK = ".git/memviz-demo"
"""Written last. Holds the edition of the story, and a digest of the folder as it was built."""
_CHANGED_BY_LOOKING = (_MARK, ".git/index", f"{MEMORY}/local/")
_PERSON = "person"
# Git older than 2.32 cannot be told to pass over the user's configuration, hence both means.
_GIT_SETTINGS = (
    "commit.gpgSign=false",
    "core.autocrlf=false",
    f"core.attributesFile={NOWHERE}",
    f"core.hooksPath={NOWHERE}",
    "gc.auto=0",
    "maintenance.auto=false",
)


def build_demo(folder: Path | None) -> Path:
    """Build the demo, or find it already built, and return its folder.

    With no folder, it is kept in the per-user folder. There it is built again once it is out of
    date, unless someone has changed it.
    """
    root = (folder or home() / "demo" / "shop").resolve()
    if root.exists() and not root.is_dir():
        raise Refusal(f"{root} is a file. Give a new or empty folder for the demo.")
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(home() / "demo.lock"):
        if (root / _MARK).is_file():
            if folder or not _replaceable(root):
                return root
        elif root.exists() and any(root.iterdir()):
            raise Refusal(
                f"{root} is not empty, so it was left alone. "
                "Give a new or empty folder: memviz demo DIR"
            )
        _check_git()
        _build(root)
    return root


def _check_git() -> None:
    try:
        run_git(home(), "--version")
    except GitError as error:
        raise Refusal(f"The demo needs git: {error}. Install git and try again.") from error


def _build(root: Path) -> None:
    root.mkdir(parents=True, exist_ok=True)
    _empty(root)
    try:
        _Player(root).play()
        (root / _MARK).write_text(f"{_edition()} {_fingerprint(root)}\n", "utf-8")
    except BaseException as error:
        # Half a demo would be refused as someone's own files the next time.
        _empty(root)
        if isinstance(error, GitError):
            raise Refusal(f"Git could not build the demo in {root}: {error}") from error
        raise


def _replaceable(root: Path) -> bool:
    edition, _, fingerprint = (
        (root / _MARK).read_text("utf-8", errors="replace").strip().partition(" ")
    )
    return edition != _edition() and fingerprint == _fingerprint(root)


def _edition() -> str:
    """Changes with the story, and each week, since the entries of an old demo would all expire."""
    return f"{times.now():%G-W%V}-{_digest(STORY, STORY.rglob('*.toml'))}"


def _fingerprint(root: Path) -> str:
    def counts(path: Path) -> bool:
        return not path.relative_to(root).as_posix().startswith(_CHANGED_BY_LOOKING)

    return _digest(root, filter(counts, root.rglob("*")))


def _digest(root: Path, paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths):
        digest.update(os.fsencode(path.relative_to(root)))
        digest.update(path.read_bytes() if path.is_file() else b"")
    return digest.hexdigest()


def _empty(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir():
            delete_folder(path)
        else:
            delete(path)


@dataclass(frozen=True, slots=True)
class _Event:
    days_ago: float
    happen: Callable[[], object]


class _Player:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._now = times.now()
        self._ids: dict[str, EntryId] = {}
        self._corrected_from: dict[str, Heads] = {}
        self._git("init", "--quiet", "--template=")
        self._git("symbolic-ref", "HEAD", "refs/heads/main")
        self._memory = Memory(root, clock=lambda: self._now)
        self._person = self._memory.person()

    def play(self) -> None:
        today = self._now
        # The sort is stable: within a day, commits come first and links last.
        for event in sorted(self._events(), key=lambda event: -event.days_ago):
            self._now = today - timedelta(minutes=round(event.days_ago * 24 * 60))
            event.happen()
        self._memory.store.note_access(
            self._ids[entry["title"]]
            for entry in story_entries()
            for _ in range(entry.get("served", 0))
        )

    def _events(self) -> Iterator[_Event]:
        for commit in _read(STORY / "commits.toml")["commit"]:
            yield _Event(commit["days_ago"], partial(self._commit, commit))
        entries = {entry["title"]: entry for entry in story_entries()}
        for entry in entries.values():
            for step in (entry, *entry.get("later", ())):
                yield _Event(step["days_ago"], partial(self._act, entry, step))
        for entry in entries.values():
            for kind, target in entry.get("links", ()):
                both_exist = min(entry["days_ago"], entries[target]["days_ago"])
                yield _Event(both_exist, partial(self._link, entry, kind, target))
        for call in _read(STORY / "calls.toml")["call"]:
            yield _Event(call["days_ago"], partial(self._ask, call["by"], call.get("task", "")))

    def _ask(self, agent: str, task: str) -> None:
        memory, view = self._memory, self._memory.view()
        reply = context_reply(memory, view, task) if task else briefing_reply(view)
        note_read(memory, agent, "memory_context" if task else "memory_briefing", reply.told, task)

    def _act(self, entry: Json, step: Json) -> None:
        memory, actor, title = self._memory, self._actor(step), entry["title"]
        told = {field.name: step[field.name] for field in fields(Draft) if field.name in step}
        draft = Draft(**{"topic": entry["topic"], "title": title, **told})
        match step.get("action", "store"):
            case "store":
                trust = Trust(step.get("trust", Trust.AGENT_INFERRED))
                self._ids[title] = store_entry(memory, actor, draft, trust=trust).entry.id
            case "correct" | "append" as action:
                entry_id, append = self._ids[title], action == "append"
                base = self._corrected_from[title] if step.get("concurrent") else None
                outcome = correct_entry(memory, actor, entry_id, draft, append=append, base=base)
                self._corrected_from[title] = outcome.change.revisions[0].parents
            case "confirm":
                confirm_entries(memory, [self._ids[title]])
            case "delete":
                delete_entries(memory, actor, [self._ids[title]])
            case unknown:
                raise ValueError(f"“{title}” has the unknown action “{unknown}”")

    def _link(self, entry: Json, kind: str, target: str) -> None:
        source = self._ids[entry["title"]]
        add_link(self._memory, self._actor(entry), source, self._ids[target], kind)

    def _actor(self, step: Json) -> Actor:
        name = step.get("by", _PERSON)
        return self._person if name == _PERSON else Actor(ActorKind.AGENT, name)

    def _commit(self, commit: Json) -> None:
        changes: dict[str, str | None] = dict(commit.get("write", {}))
        for edit in commit.get("edit", ()):
            text = changes.get(edit["path"]) or self._text(edit["path"])
            if text.count(edit["old"]) != 1:
                raise ValueError(f"{edit['path']} should hold “{edit['old']}” exactly once")
            changes[edit["path"]] = text.replace(edit["old"], edit["new"])
        for old, new in commit.get("move", {}).items():
            changes |= {old: None, new: self._text(old)}
        changes |= dict.fromkeys(commit.get("delete", ()))

        for name, content in changes.items():
            path = self._root / name
            if content is None:
                delete(path)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode())
        self._git("add", "--force", "--", *changes)
        self._git("commit", "--quiet", "--message", commit["message"])
        if commit.get("sync"):
            self._sync()

    def _sync(self) -> None:
        # The window imports this module before its first paint, and syncing brings pydantic.
        from memviz.actions.sync import SyncOptions, run_sync

        for failure in run_sync(self._memory, SyncOptions()).failures:
            raise Refusal(f"The demo's records could not be synced: {failure.message}")

    def _text(self, name: str) -> str:
        return (self._root / name).read_text(encoding="utf-8")

    def _git(self, *arguments: str) -> None:
        settings = (word for setting in _GIT_SETTINGS for word in ("-c", setting))
        run_git(self._root, *settings, *arguments, env=_git_environment(self._root, self._now))


def story_entries() -> Iterator[Json]:
    for path in sorted((STORY / "entries").glob("*.toml")):
        chapter = _read(path)
        yield from ({"topic": chapter["topic"], **entry} for entry in chapter["entry"])


def _read(path: Path) -> Json:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _git_environment(root: Path, moment: datetime) -> dict[str, str]:
    author = {"NAME": "memviz demo", "EMAIL": "demo@example.com", "DATE": moment.isoformat()}
    return {
        "GIT_CONFIG_GLOBAL": NOWHERE,
        "GIT_CONFIG_NOSYSTEM": "1",
        # Under a hook, these are already set, and lead to the user's own repository.
        "GIT_DIR": str(root / ".git"),
        "GIT_INDEX_FILE": str(root / ".git" / "index"),
        "GIT_WORK_TREE": str(root),
        **{f"GIT_{role}_{key}": author[key] for role in ("AUTHOR", "COMMITTER") for key in author},
    }
