"""Folders that change often, and that no entry says anything about."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache

from memviz.actions.health.figure import Figure, figure_of
from memviz.disk import legible
from memviz.freshness.paths import fixed_part
from memviz.git import queries
from memviz.git.checkout import Checkout
from memviz.git.run import GitError
from memviz.git.timeline import own_commits
from memviz.recall.served import Served

DAYS = 90
LEAST_COMMITS = 3
MOST_FOLDERS = 6


@dataclass(frozen=True, slots=True)
class BlindSpot:
    folder: str
    commits: int
    nearest: Figure
    """The entries about the folder that holds it, which may be too general to be of use here."""


@dataclass(frozen=True, slots=True)
class Churn:
    spots: tuple[BlindSpot, ...] = ()
    """The busiest first."""
    unknown: str = ""
    """Why git's history could not be read."""


def churn(checkout: Checkout, entries: Collection[Served], now: datetime) -> Churn:
    if reason := why_no_history(checkout):
        return Churn(unknown=reason)
    try:
        steps = own_commits(checkout, now - timedelta(days=DAYS))
    except GitError as error:
        return Churn(unknown=f"Git's history cannot be read: {error}.")
    places = {served.id: set(map(fixed_part, served.places)) for served in entries}
    cited = {up for place in set().union(*places.values()) for up in _down_to(place)}

    @cache
    def blind(folder: str) -> str | None:
        """The highest folder on the way to this one in which nothing is cited."""
        top = next((up for up in _down_to(folder) if up not in cited), None)
        return top if top and (checkout.root / top).is_dir() else None

    commits = Counter(
        folder
        for step in steps
        for folder in {blind(posixpath.dirname(change.path)) for change in step.changes}
        if folder
    )

    def spot(folder: str) -> BlindSpot:
        above = posixpath.dirname(folder)
        near = (s for s in entries if any(f"{p}/".startswith(f"{above}/") for p in places[s.id]))
        name = f"None about {legible(folder)}" + f"; these are about {legible(above)}" * bool(above)
        nothing = f"No entry cites {legible(folder)}, or anything in it."
        nearest = replace(figure_of(name, near), if_empty=nothing)
        return BlindSpot(legible(folder), commits[folder], nearest)

    busy = sorted(
        (f for f in commits if commits[f] >= LEAST_COMMITS), key=lambda f: (-commits[f], f)
    )
    return Churn(tuple(map(spot, busy[:MOST_FOLDERS])))


def why_no_history(checkout: Checkout) -> str:
    if not checkout.git_dir:
        return "This folder is not a git repository."
    if queries.head(checkout):
        return ""
    trouble = queries.trouble(checkout)
    return f"Git cannot be used: {trouble}." if trouble else "Nothing has been committed yet."


def _down_to(path: str) -> Iterator[str]:
    parts = path.split("/") if path else []
    return ("/".join(parts[: depth + 1]) for depth in range(len(parts)))
