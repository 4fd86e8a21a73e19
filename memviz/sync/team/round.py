"""One round of team sync, from picking the remotes to saying what came of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from random import Random

import humanize

from memviz.model.text import count
from memviz.store.error_log import forget_errors
from memviz.sync.team.cards import far_clocks
from memviz.sync.team.gossip import Unreachable, exchange, pick_peers
from memviz.sync.team.remote import Remote, Setting, WantsToken
from memviz.sync.team.run import TeamFailure, TeamRun

_MOST_NAMED = 5


def run_round(setting: Setting, chance: Random) -> TeamRun:
    options, ledger = setting.options, setting.ledger
    names = [name for name in setting.team.remotes if name in (options.remotes or [name])]
    remotes = [Remote(name, setting) for name in names]
    if options.thorough:
        setting.depot.clear()
        ledger.forget_verdicts()
    elif not (options.remotes or options.dry_run):
        remotes = pick_peers(remotes, chance)
    began = setting.clock()
    failures = exchange(setting.local, remotes, chance)
    if not options.dry_run:
        _drop_purged_words(setting, [remote for remote in remotes if remote not in failures])

    received = {id: line for remote in remotes for id, line in remote.received.items()}
    held = {revision for remote in remotes for revision in remote.held}
    run = TeamRun(
        time=began,
        dry_run=options.dry_run,
        remotes=sorted(remote.name for remote in remotes),
        sent=len({revision for remote in remotes for revision in remote.sent}),
        received=len(received),
        held=len(held - received.keys()),
        repaired=sum(remote.repaired for remote in remotes),
        entries={line.entry for line in received.values()},
        notices=[*(n for remote in remotes for n in remote.notices), *_notices(setting, remotes)],
    )
    for remote in sorted(remotes, key=lambda remote: remote.name):
        failure = _failure(remote, failures[remote]) if remote in failures else None
        noted = replace(ledger.sighting(remote.url), failure=failure.message if failure else None)
        ledger.note_sighting(remote.url, noted, None)
        if failure:
            run.failures.append(failure)
        _report_damage(setting, remote, run)
    return run


def clock_warnings(setting: Setting) -> Iterator[str]:
    own, team = setting.identity.own_keys(), setting.team
    cards = [one for url in team.remotes.values() for one in setting.ledger.cards(url).values()]
    latest = sorted((one for one in cards if one[0].key in team.accepted), key=lambda c: c[0].time)
    leads = {"": timedelta()} | {card.key: lead for card, lead in latest if card.key not in own}
    names = {card.key: card.name for card, _ in latest}
    far = far_clocks(leads)
    if len(leads) == 2 and far:
        # Of two clocks, neither is the odd one out.
        (key,) = leads.keys() - {""}
        yield f"{names[key]}'s clock is {_apart(leads[key])} yours."
        return
    for key, lead in far.items():
        whose = f"{names[key]}'s" if key else "Your"
        yield f"{whose} clock is {_apart(lead)} the team's median."


def _apart(lead: timedelta) -> str:
    way = "ahead of" if lead > timedelta() else "behind"
    return f"at least {humanize.naturaldelta(abs(lead))} {way}"


def _notices(setting: Setting, remotes: Sequence[Remote]) -> Iterator[str]:
    ours = setting.local.holdings
    if erased := [remote.name for remote in remotes if remote.erased]:
        yield (
            f"Purged text was taken off {', '.join(erased)}, but the git history of the branch "
            "there still holds it. Delete the branch there to be rid of that; a sync remakes it."
        )
    if kept := sorted(ours.tainted - ours.personal):
        yield f"Not sent, since their history holds a secret: {', '.join(kept[:_MOST_NAMED])}."
    if doubted := sorted({entry for remote in remotes for entry in remote.purged_there}):
        yield (
            "Purged by someone else, but kept here and no longer sent: "
            f"{', '.join(doubted[:_MOST_NAMED])}. Purge them too, or revoke that key."
        )
    if setting.local.full:
        yield "This memory is full, so the team's new entries were left out. Purge some of yours."
    if setting.options.thorough:
        yield from clock_warnings(setting)


def _drop_purged_words(setting: Setting, reached: Sequence[Remote]) -> None:
    """What was fetched holds them too, and so may the error log."""
    purged = setting.local.holdings.purged
    if purged - setting.ledger.purged() or any(remote.erased for remote in reached):
        setting.depot.clear()
        forget_errors()
        setting.ledger.note_purged(purged)
        for remote in reached:
            try:
                remote.look()
            except Unreachable as error:
                remote.notices.append(f"{remote.name} could not be fetched again: {error}.")


def _failure(remote: Remote, error: Unreachable) -> TeamFailure:
    wants_token = isinstance(error, WantsToken)
    way_out = (
        "Sign in to it once with git, or give it a token."
        if wants_token
        else "Your changes are kept, and go out with a later sync."
    )
    return TeamFailure(
        remote.name, f"Cannot sync with {remote.name}: {error}. {way_out}", wants_token
    )


def _report_damage(setting: Setting, remote: Remote, run: TeamRun) -> None:
    damaged = setting.ledger.damage(remote.url)
    run.rejected += sum(len(damage.faults) for damage in damaged)
    if not damaged:
        return
    first = next((damage for damage in damaged if not damage.reported), damaged[0])
    message = (
        f"{remote.name} holds {count(len(damaged), 'damaged file')}. In {first.path}: "
        f"{first.faults[0]} Nothing damaged was taken in. A teammate with a good copy repairs it "
        "by syncing."
    )
    if first.reported or run.dry_run:
        run.notices.append(message)
    else:
        run.failures.append(TeamFailure(remote.name, message))
        setting.ledger.note_reported(damaged)
