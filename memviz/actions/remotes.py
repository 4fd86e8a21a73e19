"""The remotes that carry the team's memory: adding them, joining one, and what would leave."""

import ipaddress
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from memviz.actions.memory import Memory
from memviz.actions.team_sync import check_remote, check_shareable, forget_fetched
from memviz.disk import describe, legible
from memviz.git import queries
from memviz.git.depot import BRANCH, create_hub
from memviz.git.remote_address import check_url, is_url, without_password
from memviz.git.run import GitError
from memviz.model.entry import Entry
from memviz.model.errors import Refusal
from memviz.model.progress import silent
from memviz.store.config import read_config
from memviz.store.tokens import forget_token, keep_token
from memviz.sync.team.post import Busy
from memviz.sync.team.replica import Local

HERE = "here"
"""The name offered for this very repository, once a peer has pushed memory to it."""

_NAME = re.compile(r"\w[\w.-]{0,49}")


@dataclass(frozen=True, slots=True)
class GitRemote:
    name: str
    url: str
    has_memory: bool
    """As of git's last fetch from it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Leaving:
    """What a first push would send."""

    entries: tuple[Entry, ...]
    deleted: tuple[Entry, ...]
    """They are in the trash or only proposed. Their words travel too, unless they are purged."""
    revisions: int
    from_unshared_files: tuple[Entry, ...]
    """Those among them that were imported from a file which git does not share."""
    personal: int
    """The entries that stay."""
    tainted: int
    """The entries that stay since their history holds a secret."""


def git_remotes(memory: Memory) -> list[GitRemote]:
    """The repository's own, `origin` first."""
    settings = queries.settings(memory.checkout).effective
    carrying = queries.refs_named(memory.checkout, BRANCH)
    found = [
        GitRemote(name[1], _resolved(memory, url), f"refs/remotes/{name[1]}/{BRANCH}" in carrying)
        for key, url in settings.items()
        if (name := re.fullmatch(r"remote\.(.+)\.url", key))
    ]
    if f"refs/heads/{BRANCH}" in carrying:
        found.append(GitRemote(HERE, str(memory.checkout.top), has_memory=True))
    return sorted(found, key=lambda remote: (remote.name == HERE, remote.name != "origin"))


def invitation(memory: Memory) -> GitRemote | None:
    """A remote on which a team shares memory that this clone has neither joined nor declined."""
    team = memory.team.read()
    if team.remotes or team.declined or read_config(memory.store.layout().config).committed:
        return None
    return next((remote for remote in git_remotes(memory) if remote.has_memory), None)


def decline_invitation(memory: Memory) -> None:
    with memory.team.editing() as team:
        team.declined = True


def unused_remotes(memory: Memory) -> list[str]:
    """The names of those to which no person has yet let a sync go from this clone."""
    return memory.team.read().unused


def what_would_leave(memory: Memory) -> Leaving:
    ours = Local(memory.store, silent).holdings
    staying = ours.personal | ours.tainted
    going = [entry for entry, _ in ours.shared.values() if entry not in staying]
    records = [ours.records[entry] for entry in set(going) if entry in ours.records]
    records.sort(key=lambda record: (record.entry.topic, record.entry.title))
    imported = [(r.entry, r.entry.imported.file) for r in records if r.entry.imported]
    tracked = set(queries.tracked_files(memory.checkout)) if imported else set()
    return Leaving(
        entries=tuple(record.entry for record in records if not record.deleted),
        deleted=tuple(record.entry for record in records if record.deleted),
        revisions=len(going),
        from_unshared_files=tuple(
            entry for entry, path in imported if path and path not in tracked
        ),
        personal=sum(not ours.records[entry].deleted for entry in ours.personal),
        tainted=len(ours.tainted - ours.personal),
    )


def add_remote(
    memory: Memory, name: str, location: str, *, token: str = "", start: Path | None = None
) -> str:
    """Returns its URL. A relative path begins at `start`, and an empty folder is made a hub."""
    check_shareable(memory)
    if not _NAME.fullmatch(name):
        raise Refusal(f"“{legible(name[:60])}” cannot name a remote. Use a word such as origin.")
    url = _located(memory, location.strip(), start or memory.root)
    if token:
        _check_token(url, token)
    with memory.team.editing() as team:
        if team.remotes.get(name, url) != url:
            raise Refusal(
                f"{name} is already {team.remotes[name]}. Remove it, or use another name."
            )
        if twin := next((n for n, known in team.remotes.items() if known == url and n != name), ""):
            raise Refusal(f"{url} is a remote already, named {twin}.")
        if not is_url(url):
            _furnish(Path(url))
        team.remotes[name] = url
        if token:
            keep_token(url, token.strip())
    return url


def remove_remote(memory: Memory, name: str) -> None:
    """What it holds stays there, and what came from it stays here."""
    with memory.team.editing() as team:
        check_remote(team, name)
        url = team.remotes.pop(name)
        forget_token(url)
        team.approved.discard(url)
        team.declined = not team.remotes
    with suppress(Busy):  # What stays is only a cache.
        forget_fetched(memory)


def set_token(memory: Memory, name: str, token: str) -> None:
    """An empty one goes back to git's own credentials."""
    with memory.team.editing() as team:
        check_remote(team, name)
        if token.strip():
            _check_token(team.remotes[name], token)
            keep_token(team.remotes[name], token.strip())
        else:
            forget_token(team.remotes[name])


def _resolved(memory: Memory, url: str) -> str:
    return without_password(url) if is_url(url) else os.path.realpath(memory.checkout.top / url)


def _located(memory: Memory, location: str, start: Path) -> str:
    if not location or "\0" in location or legible(location) != location:
        raise Refusal("Give a git URL, a shared folder, or the name of one of git's remotes.")
    if is_url(location):
        check_url(location)
        return location
    if known := next((one for one in git_remotes(memory) if one.name == location), None):
        if is_url(known.url):
            check_url(known.url)
        return known.url
    return os.path.realpath(start / os.path.expanduser(location))


def _furnish(folder: Path) -> None:
    if (folder / ".git").exists() or (folder / "HEAD").is_file():
        return
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder. Give a git URL, a repository or an empty folder.")
    try:
        if any(not path.name.startswith(".") for path in folder.iterdir()):
            raise Refusal(f"{folder} is neither a git repository nor empty. Make a folder in it.")
        create_hub(folder)
    except (GitError, OSError) as error:
        cause = describe(error) if isinstance(error, OSError) else error
        raise Refusal(f"No repository could be made in {folder}: {cause}.") from error


def _check_token(url: str, token: str) -> None:
    parts = urlsplit(url if "://" in url else "")
    if not (parts.scheme == "https" or (parts.scheme == "http" and _is_loopback(parts.hostname))):
        raise Refusal("A token is sent only over https. For ssh, your ssh agent is asked.")
    if not (token.strip().isascii() and token.strip().isprintable()):
        raise Refusal("The token has characters that none has. Copy it again.")


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
