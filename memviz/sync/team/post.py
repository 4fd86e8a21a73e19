"""Where team sync keeps what it fetched, and taking turns there."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memviz.disk import describe
from memviz.git.checkout import Checkout
from memviz.git.depot import Depot
from memviz.git.remote_run import Patience
from memviz.model.errors import Refusal
from memviz.model.progress import Progress
from memviz.store.team import TeamFile
from memviz.sync.team.ledger import Ledger, open_ledger


class Busy(Refusal):
    """Another sync did not end in time."""


class Post:
    """All of it can be deleted, and is then fetched again."""

    def __init__(self, checkout: Checkout, team: TeamFile) -> None:
        # Inside git's own folder, the user's settings for that place apply (`includeIf`).
        git_dir = (checkout.main or checkout).git_dir
        self.folder: Path = git_dir / "memviz-team" if git_dir else team.path.with_name("post")
        self.depot = Depot(self.folder, checkout)

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        """It can be read while a sync runs."""
        try:
            with open_ledger(self.folder / "ledger.sqlite") as ledger:
                yield ledger
        except (OSError, sqlite3.Error) as error:
            cause = describe(error) if isinstance(error, OSError) else f"{self.folder}: {error}"
            raise Refusal(f"Team sync cannot keep its files: {cause}. Try again.") from error

    @contextmanager
    def turn(self, progress: Progress, patience: float) -> Iterator[Ledger]:
        """Raises `Busy` after `patience` seconds."""
        waiting = Patience(patience, lambda: progress("Waiting for another sync", 0, 0))
        with self.ledger() as ledger:
            try:
                held = waiting.acquire(self.folder / "lock")
            except TimeoutError:
                raise Busy("Another team sync is still running. Try again later.") from None
            with held:
                yield ledger
