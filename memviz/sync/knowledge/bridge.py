"""One sync, from reaching the origins to the entry in the log.

All that it does to the pointers is one pack, so a sync that is killed has happened wholly or not at
all. The state is written after the pack, and if it cannot be, the pack is taken back.
"""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from time import monotonic, sleep
from typing import TypeVar

from memviz.disk import describe
from memviz.exchange.lag import Lag
from memviz.git.checkout import Checkout
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.progress import Progress, tracked
from memviz.model.record import Record
from memviz.model.revision import Actor, ActorKind, RevisionId
from memviz.model.text import count
from memviz.store.batch import Batch, Change
from memviz.store.config import Config
from memviz.store.erasing import purged_ids
from memviz.store.store import Store, Unwritable
from memviz.store.visit import Visit
from memviz.sync.knowledge import origins
from memviz.sync.knowledge.errors import Code, SyncError
from memviz.sync.knowledge.origin import Origin
from memviz.sync.knowledge.plan import Plan, Planner, Step
from memviz.sync.knowledge.run import Failure, Run, Skipped, SyncOptions
from memviz.sync.knowledge.shelf import RecordCache, Shelf, read_shelf
from memviz.sync.knowledge.state import Checkpoint, Files, State

T = TypeVar("T")

SYNC = Actor(ActorKind.SYNC, "sync")
RETRY_SECONDS = 1.0, 2.0
"""The waits between three attempts."""

_PATIENT_SECONDS = 120.0
_HASTY_SECONDS = 10.0
_NAP_SECONDS = 0.1
_NO_FOLDER = "The setting sync.folders names it, and there is no such folder."


@dataclass(kw_only=True)
class Bridge:
    store: Store
    checkout: Checkout
    cache: RecordCache
    options: SyncOptions
    now: datetime
    progress: Progress
    take_back: Callable[[Change], object]

    def __post_init__(self) -> None:
        self._began = monotonic()
        self._failures: list[Failure] = []
        self._notices: list[Failure] = []
        self._shelves: list[Shelf] = []
        self._plan = Plan()
        self._written: list[Step] = []
        self._refused: list[Failure] = []
        self._unfound: list[str] = []

    def run(self) -> tuple[Run, Change]:
        contents = self.store.read(self.progress)
        if contents.config.damage:
            raise Refusal(
                f"Nothing was synced, since config.toml is damaged: {contents.config.damage}"
            )
        self._files = Files(contents.layout)
        self._state = self._load_state()
        planner = self._survey(contents.config)
        self._plan = planner.plan(
            contents.records, self.store.history, purged_ids(contents.layout.local)
        )
        self._check_item()
        change = Change()
        if self.options.dry_run:
            self._written = self._plan.steps[: self.options.max_items]
        elif self._plan.steps:
            change = self._attempt(partial(self._write, planner)) or change
        run = self._report({**contents.records, **change.after})
        if self.options.dry_run or not self.store.layout().exists():
            return run, change
        return self._record(run, change)

    def _load_state(self) -> State:
        try:
            return self._files.state()
        except SyncError as error:
            self._notices.append(self._failure(error.code, f"{error} It is started afresh."))
            return State()

    def _survey(self, config: Config) -> Planner:
        self.cache.load(self._files.records)
        own = Origin(root=self.checkout.root, checkout=self.checkout)
        self._attempt(partial(self._read, lambda: own, config.sync.folders))
        timeout = _PATIENT_SECONDS if self.options.patient else _HASTY_SECONDS
        self._unfound = [f for f in config.sync.folders if not (own.root / f).is_dir()]
        specs = self._attempt(partial(origins.configured, self.checkout)) or ()
        for spec in () if self._find_item() else specs:
            reach = partial(
                origins.reach,
                spec,
                fetch=self.options.fetch,
                timeout=timeout,
                progress=self.progress,
            )
            self._attempt(partial(self._read, reach, None), spec.key)
        return Planner(
            shelves=self._shelves,
            resolutions=config.sync.resolutions,
            options=replace(self.options, item=self._find_item() or self.options.item),
            lag=Lag(self.checkout, self.store.team.teammates()),
            branch=self.checkout.branch(),
            now=self.now,
        )

    def _read(self, reach: Callable[[], Origin], folders: tuple[str, ...] | None) -> None:
        origin = reach()
        shelf = read_shelf(
            origin,
            folders,
            {} if self.options.force else self.cache.origins.get(origin.key, {}),
            since=self._state.commits.get(origin.key),
            now=self.now,
            progress=self.progress,
        )
        self.cache.origins[origin.key] = dict(shelf.files)
        self._shelves.append(shelf)
        self._failures += (f for f in shelf.failures if self.options.item in (None, f.path))

    def _find_item(self) -> str | None:
        """The path of the one record that `item` names, on the shelves that were read so far."""
        item = self.options.item
        found = [path for shelf in self._shelves for path in shelf.called(item)] if item else []
        return found[0] if len(found) == 1 else None

    def _check_item(self) -> None:
        item, plan = self.options.item, self._plan
        if item and not (plan.steps or plan.unchanged or plan.skipped or self._failures):
            raise Refusal(
                f"No decision record has the id or path “{item[:200]}”. Check its spelling."
            )

    def _write(self, planner: Planner) -> Change:
        def commit(visit: Visit) -> Change:
            batch = visit.begin(SYNC)
            # Another process may have written since, so the plan is made again under the lock.
            self._plan = planner.plan(batch.records, batch.history, batch.purged)
            written, failures = self._fill(batch)
            if written:
                self._checkpoint(batch)
            self._written, self._refused = written, failures
            return visit.commit(batch)

        try:
            change = self.store.visit(commit, self.progress, create=True)
        except Unwritable as refusal:
            self._written = []
            raise SyncError(Code.MEMORY_UNAVAILABLE, str(refusal)) from refusal
        self._failures += self._refused
        return change

    def _fill(self, batch: Batch) -> tuple[list[Step], list[Failure]]:
        written: list[Step] = []
        failures = []
        for step in tracked(self._plan.steps, "Writing pointers", self.progress):
            if len(written) == self.options.max_items:
                break
            try:
                step.write(batch)
                written.append(step)
            except Refusal as refusal:
                if isinstance(refusal, Unwritable):
                    raise
                item = step.item
                failures.append(
                    self._failure(Code.PARTIAL_FAILURE, str(refusal), item.origin, item.path)
                )
        return written, failures

    def _checkpoint(self, batch: Batch) -> None:
        revisions: dict[EntryId, tuple[RevisionId, ...]] = {}
        for revision in (*batch.revisions[False], *batch.revisions[True]):
            revisions[revision.entry_id] = (*revisions.get(revision.entry_id, ()), revision.id)
        try:
            self._files.save_checkpoint(Checkpoint(self._state, revisions))
        except OSError as error:
            message = f"Nothing was synced, since no checkpoint could be made: {describe(error)}."
            raise SyncError(Code.CHECKPOINT_FAILED, message) from error

    def _attempt(self, work: Callable[[], T], origin: str = "") -> T | None:
        """None once it has failed for good, which is then among the failures."""
        waits = iter(RETRY_SECONDS if self.options.patient else ())
        while True:
            try:
                return work()
            except SyncError as error:
                if not error.code.retryable or (wait := next(waits, None)) is None:
                    self._failures.append(self._failure(error.code, str(error), origin))
                    return None
            for _ in range(round(wait / _NAP_SECONDS)):
                self.progress("Waiting to try again", 0, 0)
                sleep(_NAP_SECONDS)

    def _failure(
        self, code: Code, message: str, origin: str = "", path: str | None = None
    ) -> Failure:
        return Failure(code=code, message=message, time=self.now, origin=origin, path=path)

    def _report(self, records: Mapping[EntryId, Record]) -> Run:
        waiting = [c.id for r in records.values() for c in r.conflicts if c.type.of_pointers]
        if waiting:
            message = f"{count(len(waiting), 'pointer')} must be settled by a person."
            self._notices.append(self._failure(Code.CONFLICT_UNRESOLVED, message))
        tries = {(f.origin, f.path, f.code): f.retries + 1 for f in self._state.failed}
        full = self.options.force or not self._state.commits
        capped = len(self._written) == self.options.max_items
        return Run(
            id=secrets.token_hex(6),
            time=self.now,
            trigger=self.options.trigger,
            operation="single" if self.options.item else "full" if full else "incremental",
            dry_run=self.options.dry_run,
            duration_ms=round((monotonic() - self._began) * 1000),
            items=tuple(step.item for step in self._written),
            unchanged=self._plan.unchanged,
            skipped=(*self._plan.skipped, *(Skipped("", f, _NO_FOLDER) for f in self._unfound)),
            filtered=not self.options.whole,
            deferred=len(self._plan.steps) - len(self._written) if capped else 0,
            failures=tuple(
                replace(f, retries=tries.get((f.origin, f.path, f.code), 0)) for f in self._failures
            ),
            notices=tuple(self._notices),
            waiting=tuple(waiting),
        )

    def _record(self, run: Run, change: Change) -> tuple[Run, Change]:
        reached = all(failure.code is Code.PARTIAL_FAILURE for failure in run.failures)
        commits = {shelf.origin.key: shelf.commit for shelf in self._shelves if shelf.commit}
        for origin, path in self._plan.purged:
            self.cache.origins[origin].pop(path)
        complete = reached and self.options.whole and not run.deferred
        try:
            self.cache.save(self._files.records)
            self._files.note(run)
            self._files.save(self._state.after(run, commits, complete=complete))
        except OSError as error:
            return self._roll_back(run, change, f"Cannot write {describe(error)}.")
        return run, change

    def _roll_back(self, run: Run, change: Change, cause: str) -> tuple[Run, Change]:
        try:
            if change.revisions:
                self.take_back(change)
        except Refusal as refusal:
            message = f"{cause} The pointers could not be put back either: {refusal}"
            failure = self._failure(Code.ROLLBACK_FAILED, message)
            return replace(run, failures=(*run.failures, failure)), change
        failure = self._failure(Code.MEMORY_UNAVAILABLE, f"{cause} The pointers are as they were.")
        return replace(run, items=(), failures=(*run.failures, failure)), Change()
