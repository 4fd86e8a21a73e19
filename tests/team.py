"""Teammates: clones of one hub, each on a device of its own."""

import os
import subprocess
import sys
from datetime import timedelta
from unittest import mock

from memviz.actions.members import accept_member
from memviz.actions.memory import Memory
from memviz.actions.remotes import add_remote
from memviz.actions.team_sync import sync_team
from memviz.git.depot import BRANCH
from memviz.model import times
from memviz.sync.team.run import TeamOptions
from tests.repository import Repository

LIST = "Weigh the parcel.\n\nPrint the label.\n\nBook the van."


class Device(Repository):
    def __init__(self, root, *, skew=timedelta()):
        self.home = root.with_name(f"{root.name}-home")
        self.skew = skew
        super().__init__(root, git=False)
        self.memory = self.open()

    @property
    def key(self):
        return self.memory.identity.public_key()

    @property
    def environment(self):
        return {**os.environ, "MEMVIZ_HOME": str(self.home)}

    def open(self):
        """The memory as another process on this device would open it."""
        with mock.patch.dict(os.environ, MEMVIZ_HOME=str(self.home)):
            return Memory(self.root, clock=lambda: times.now() + self.skew)

    def view(self):
        return self.open().view()

    def sync(self, **options):
        return sync_team(self.memory, TeamOptions(**options))

    def accept(self, *others):
        for other in others:
            accept_member(self.memory, other.key, other.root.name)

    def state(self):
        """All that two replicas must agree on."""
        view = self.view()
        entries = {i: (served.entry, served.record.heads) for i, served in view.entries.items()}
        return entries, set(view.trash), {conflict.id for conflict in view.conflicts}

    def start(self, *arguments):
        """Start the command line, as this device."""
        return subprocess.Popen(
            [sys.executable, "-m", "memviz", "-C", str(self.root), *arguments],
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )


class Hub:
    """A bare copy of a repository."""

    def __init__(self, repo, name="hub"):
        self._repo = repo
        self.path = repo.root.with_name(f"{name}.git")
        repo.git("clone", "-q", "--bare", ".", str(self.path))

    def git(self, *arguments):
        return self._repo.git("-C", str(self.path), *arguments)

    def clone(self, name, *, join=True, **options):
        root = self.path.with_name(name)
        self.git("clone", "-q", ".", str(root))
        self._repo.git("-C", str(root), "config", "user.name", name)
        device = Device(root, **options)
        if join:
            add_remote(device.memory, "team", str(self.path))
        return device

    def team(self, *names):
        """Clones that have all accepted each other."""
        devices = [self.clone(name) for name in names]
        for device in devices:
            device.accept(*(other for other in devices if other is not device))
        return devices

    def hook(self, name, script):
        hook = self.path / "hooks" / name
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n{script}\n", newline="\n")
        hook.chmod(0o755)
        return hook

    def files(self):
        return self.git("ls-tree", "-r", "--name-only", BRANCH).split()

    def everything(self):
        """Every object that was ever pushed."""
        command = ["git", "-C", str(self.path), "cat-file", "--batch-all-objects", "--batch"]
        return subprocess.run(command, capture_output=True, check=True).stdout

    def meddle(self, change):
        """Have `change` alter a checkout of the branch, and push what it leaves."""
        root = self.path.with_name(f"meddler-{self.git('rev-parse', '--short', BRANCH)}")
        self.git("clone", "-q", "--branch", BRANCH, ".", str(root))
        meddler = Repository(root, git=False)
        change(root)
        meddler.commit()
        meddler.git("push", "-q", "origin", BRANCH)


def sync(*devices):
    """Sync each in turn, and return the last run. None may fail."""
    runs = [device.sync() for device in devices]
    failures = [failure.message for run in runs for failure in run.failures]
    assert not failures, failures
    return runs[-1]
