"""Other places that hold records. They are listed per user, since a clone must not name one."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from memviz.disk import decode, describe, legible, read_plain, write_atomically
from memviz.git.checkout import Checkout, find_checkout
from memviz.git.remote_address import check_url, is_url, repository_name
from memviz.git.remote_copy import RemoteCopy
from memviz.git.remote_run import Patience
from memviz.git.run import GitError, run_git
from memviz.model.errors import Refusal
from memviz.model.pointer import LAYERS
from memviz.model.progress import Progress, silent
from memviz.model.secrets import find_secret
from memviz.store.home import home
from memviz.sync.knowledge.errors import Code, SyncError
from memviz.sync.knowledge.origin import Origin

ORIGIN_LAYERS = LAYERS[1:]

_PATIENCE = 5.0


@dataclass(frozen=True, slots=True)
class OriginSpec:
    location: str
    """A git URL, or the absolute path of a folder."""
    layer: str
    key: str
    """The same for every teammate. It holds no credential, and no path of this machine."""


def configured(checkout: Checkout) -> list[OriginSpec]:
    """A list that cannot be read raises `SyncError`, and does not pass for an empty one."""
    path = _list_file(checkout)
    if not path.exists():
        return []
    try:
        rows = json.loads(decode(read_plain(path)).strip() or "[]")
        specs = [OriginSpec(row["location"], row["layer"], row["key"]) for row in rows]
        check_origins(specs)
    except (Refusal, ValueError, TypeError, KeyError) as error:
        message = f"The list of origins in {path} is damaged ({error}). Fix or delete the file."
        raise SyncError(Code.KNOWLEDGE_UNAVAILABLE, message) from error
    return specs


def specify(
    checkout: Checkout,
    location: str,
    layer: str,
    key: str | None = None,
    *,
    start: Path | None = None,
) -> OriginSpec:
    """From what a person typed. A relative path begins at `start`, or the repository's top."""
    location = location.strip()
    if not location or "\0" in location:
        raise Refusal("Give a folder or a git URL.")
    folder = Path(os.path.realpath((start or checkout.root) / os.path.expanduser(location)))
    if is_url(location):
        check_url(location)
    elif not os.path.isdir(folder):
        raise Refusal(f"{folder} is not a folder. Give a folder or a git URL.")
    elif (folder / "HEAD").is_file() and (folder / "objects").is_dir():
        location = folder.as_uri()  # A bare repository has no files to read until it is cloned.
    elif checkout.root.is_relative_to(folder) or find_checkout(folder).top == checkout.top:
        raise Refusal(
            f"{folder} is part of this repository, or holds it. "
            "For more of this repository's folders, use the setting sync.folders."
        )
    else:
        location = str(folder)
    if key is None:
        key = repository_name(location) if is_url(location) else _folder_key(folder)
    spec = OriginSpec(location, layer.strip().casefold(), key.strip())
    check_origins([spec])
    return spec


@contextmanager
def editing(checkout: Checkout) -> Iterator[list[OriginSpec]]:
    """The list, which is saved afterwards. The copies of those that left it are deleted."""
    path = _list_file(checkout)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            before = configured(checkout)
            specs = list(before)
            yield specs
            check_origins(specs)
            write_atomically(path, json.dumps([asdict(s) for s in specs], indent=2).encode())
        for location in {s.location for s in before} - {s.location for s in specs}:
            if not _in_use(location):
                _copy(location, _PATIENCE, silent).discard()
    except TimeoutError as error:
        raise Refusal(
            "The origin was removed, but a sync is using its copy, which stays."
        ) from error
    except OSError as error:
        raise Refusal(f"Cannot write {describe(error)}.") from error


def reach(spec: OriginSpec, *, fetch: bool, timeout: float, progress: Progress = silent) -> Origin:
    """One attempt. Without `fetch`, a URL gives the copy from last time."""
    try:
        root, checkout = (
            _reach_url(spec, fetch, timeout, progress)
            if is_url(spec.location)
            else _reach_folder(Path(spec.location))
        )
    except TimeoutError as error:
        raise SyncError(Code.TIMEOUT, f"{spec.key} took over {timeout:g} seconds.") from error
    except (GitError, OSError) as error:
        cause = describe(error) if isinstance(error, OSError) else error
        message = f"{spec.key} cannot be read: {cause}."
        raise SyncError(Code.KNOWLEDGE_UNAVAILABLE, message) from error
    fetched = fetch and is_url(spec.location)
    return Origin(key=spec.key, root=root, checkout=checkout, layer=spec.layer, fetched=fetched)


def last_asked(checkout: Checkout) -> list[datetime | None]:
    """For each URL, when a fetch was last tried, whatever came of it."""
    urls = (spec.location for spec in configured(checkout) if is_url(spec.location))
    return [_copy(url, _PATIENCE, silent).last_asked() for url in urls]


def _reach_url(
    spec: OriginSpec, fetch: bool, timeout: float, progress: Progress
) -> tuple[Path, Checkout]:
    copy = _copy(spec.location, timeout, progress)
    if fetch:
        copy.update()
    if not (checkout := copy.checkout()):
        raise GitError("it has not been fetched yet")
    return checkout.root, checkout


def _reach_folder(folder: Path) -> tuple[Path, Checkout | None]:
    os.scandir(folder).close()  # One that cannot be listed must not pass for an empty one.
    checkout = find_checkout(folder)
    return folder.resolve(), checkout if checkout.git_dir else None


def _copy(url: str, timeout: float, progress: Progress) -> RemoteCopy:
    label = f"Fetching {repository_name(url)}"
    patience = Patience(timeout, lambda: progress(label, 0, 0))
    return RemoteCopy(url, home() / "origins" / "copies" / _digest(url), patience)


def _in_use(location: str) -> bool:
    """Repositories that name the same URL share its copy."""
    quoted = json.dumps(location).encode()
    return any(quoted in path.read_bytes() for path in (home() / "origins").glob("*.json"))


def _folder_key(folder: Path) -> str:
    """A clone goes by the repository that it is of, so one teammate may use the URL instead."""
    checkout = find_checkout(folder)
    if not checkout.git_dir:
        return folder.name.casefold()
    try:
        source = os.fsdecode(run_git(checkout.root, "config", "remote.origin.url")).strip()
        name = repository_name(source)
    except (GitError, ValueError):
        name = checkout.top.name.casefold()
    return name if folder == checkout.root else f"{name}/{checkout.relative(folder)}"


def check_origins(specs: Sequence[OriginSpec]) -> None:
    for index, spec in enumerate(specs):
        if is_url(spec.location):
            check_url(spec.location)
        elif not os.path.isabs(spec.location) or legible(spec.location) != spec.location:
            raise Refusal(f"“{legible(spec.location)}” is not the full path of a folder in UTF-8.")
        if spec.layer not in ORIGIN_LAYERS:
            raise Refusal(f"The layer is “{spec.layer}”, and should be team, org or company.")
        named = re.fullmatch(r"(?![/\\~]|\w:).{1,200}", spec.key) and spec.key.isprintable()
        if not named or find_secret(spec.key):
            raise Refusal(f"“{legible(spec.key)}” cannot name an origin. Give a short name.")
        for other in specs[:index]:
            if other.location == spec.location:
                raise Refusal(f"{spec.location} is an origin already, named {other.key}.")
            if other.key.casefold() == spec.key.casefold():
                raise Refusal(
                    f"{other.location} is already named {other.key}. If {spec.location} holds "
                    "other records, give it a name of its own, which teammates should use too."
                )


def _list_file(checkout: Checkout) -> Path:
    return home() / "origins" / f"{_digest(str(checkout.top))}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
