"""Exchanging revisions with the team."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cache
from random import Random, SystemRandom

from memviz.actions.memory import Memory
from memviz.git.depot import Address
from memviz.git.remote_run import Patience
from memviz.git.run import GitError
from memviz.model.errors import Refusal
from memviz.model.progress import Progress, silent
from memviz.model.text import count_entries
from memviz.store.config import read_config
from memviz.store.team import Team
from memviz.store.tokens import read_token
from memviz.sync.team.gossip import Unreachable, pick_peers
from memviz.sync.team.post import Post
from memviz.sync.team.remote import Remote, Setting
from memviz.sync.team.replica import Local
from memviz.sync.team.round import run_round
from memviz.sync.team.run import TeamOptions, TeamRun

_POLL_PATIENCE = 30
_FORGET_PATIENCE = 3


def is_shared(memory: Memory) -> bool:
    return bool(memory.team.read().remotes)


def check_shareable(memory: Memory) -> None:
    if read_config(memory.store.layout().config).committed:
        raise Refusal(
            "This memory is committed with the code, so it travels with git's own branches and "
            "cannot use team sync too. To switch, run memviz init --no-commit."
        )


def sync_team(
    memory: Memory,
    options: TeamOptions,
    progress: Progress = silent,
    chance: Random | None = None,
) -> TeamRun:
    """What fails with a remote is in the result. Cancelling keeps what has been taken in."""
    check_shareable(memory)
    team = memory.team.read()
    if not team.remotes:
        raise Refusal("There is no remote to sync with. Add one: memviz remote add NAME URL.")
    for name in options.remotes:
        check_remote(team, name)
    if options.thorough and memory.store.layout().exists():
        memory.store.visit(lambda visit: visit.verify(progress), progress)
    with _setting(memory, options, progress) as setting:
        purged = setting.local.holdings.purged
        run = run_round(setting, chance or SystemRandom())
        if erased := setting.local.holdings.purged - purged:
            run.notices.append(
                f"A teammate purged {count_entries(len(erased))}, now erased here too."
            )
        _name_teammates(memory, setting)
        if options.thorough and not (run.failed or run.dry_run):
            setting.ledger.note_check_in(run.time)
    # Also those that failed or were not picked, so that the mode can make up for it.
    allowed = {team.remotes[name] for name in options.remotes or team.remotes}
    if not (options.unasked or options.dry_run or allowed <= team.approved):
        with memory.team.editing() as now:
            now.approved |= allowed.intersection(now.remotes.values())
    return run


def _name_teammates(memory: Memory, setting: Setting) -> None:
    """A key that was accepted before any sync had seen it takes the first name that it gives."""
    nameless = {key for key, name in setting.team.accepted.items() if not name}
    urls = setting.team.remotes.values() if nameless else ()
    cards = (card for url in urls for card, _ in setting.ledger.cards(url).values())
    if names := {card.key: card.name for card in cards if card.key in nameless and card.name}:
        with memory.team.editing() as team:
            team.accepted = {key: name or names.get(key, "") for key, name in team.accepted.items()}


def first_push_note(unused: Sequence[str]) -> str:
    names = ", ".join(unused)
    return f"Nothing was exchanged with {names}: a person makes the first push to a remote."


def moved_remotes(memory: Memory, progress: Progress = silent) -> tuple[str, ...]:
    """Of three in use, at random, those that have changed since last seen or cannot be asked."""
    post, team = Post(memory.checkout, memory.team), memory.team.read()
    patience = Patience(_POLL_PATIENCE, lambda: progress("Looking for news", 0, 0))
    moved = []
    for name in pick_peers(team.used, SystemRandom()):
        url = team.remotes[name]
        try:
            tip = post.depot.tip(Address(url, read_token(url)), patience)
        except (GitError, OSError, Refusal):
            moved.append(name)  # The sync that follows says why.
            continue
        with post.ledger() as ledger:
            if tip != ledger.sighting(url).tip:
                moved.append(name)
    return tuple(moved)


def last_check_in(memory: Memory) -> datetime | None:
    with Post(memory.checkout, memory.team).ledger() as ledger:
        return ledger.last_check_in()


def take_in_fetched(memory: Memory, progress: Progress = silent) -> int:
    """Take in what accepted keys have waiting, with no network. Returns how many revisions."""
    if not is_shared(memory):
        return 0
    taken = 0
    with _setting(memory, TeamOptions(), progress) as setting:
        for remote in (Remote(name, setting) for name in setting.team.remotes):
            try:
                remote.pull(setting.ledger.ids(remote.url) - setting.local.held())
            except Unreachable:
                continue  # What was fetched is gone, and the next sync fetches it again.
            taken += len(remote.received)
    return taken


def forget_fetched(memory: Memory) -> None:
    """Raises `Busy` if a sync is using it."""
    post = Post(memory.checkout, memory.team)
    if post.folder.is_dir():
        with post.turn(silent, _FORGET_PATIENCE):
            post.depot.clear()


def check_remote(team: Team, name: str) -> None:
    if name not in team.remotes:
        known = f"The remotes are: {', '.join(team.remotes)}." if team.remotes else "There is none."
        raise Refusal(f"There is no remote named “{name[:100]}”. {known}")


@contextmanager
def _setting(memory: Memory, options: TeamOptions, progress: Progress) -> Iterator[Setting]:
    post = Post(memory.checkout, memory.team)
    with post.turn(progress, options.patience) as ledger:
        # Only now, since a remote may have been removed during the wait.
        team = memory.team.read()
        if options.unasked and not options.dry_run:
            team = replace(team, remotes={name: team.remotes[name] for name in team.used})
        yield Setting(
            local=Local(memory.store, progress, catch_up=options.catch_up),
            team=team,
            accepted=memory.store.accepted_keys(),
            identity=memory.identity,
            name=cache(lambda: memory.person().name),
            ledger=ledger,
            depot=post.depot,
            options=options,
            clock=memory.clock,
            progress=progress,
        )
