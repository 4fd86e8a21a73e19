"""Whatever teammates do, in whatever order, they end up agreeing and no words are lost."""

import re
from datetime import timedelta
from itertools import combinations, count
from random import Random

import pytest

from memviz.actions.conflicts import resolve_conflict
from memviz.actions.remotes import add_remote
from memviz.actions.trash import restore_entries
from memviz.actions.writing import confirm_entries
from memviz.model.conflict import Choice, VersionConflict
from tests.team import Hub, sync

STEPS = 45
SEEDS = range(3)


def words_in(*entries):
    return {word for entry in entries if entry for word in re.findall(r"word\d+", entry.content)}


def on_show(view, entry):
    """The words of an entry that a person would see without opening its history."""
    served = view.find(entry)
    return words_in(served.entry, *(conflict.other for conflict in served.record.conflicts))


class Story:
    def __init__(self, hub, other_hub, seed):
        self.chance = chance = Random(seed)
        self.devices = hub.team(*(f"device{n}" for n in range(3 + seed % 3)))
        self.written, self.discarded = set(), set()
        self._numbers = count()
        for device in self.devices:
            device.skew = timedelta(days=chance.uniform(-20, 20))
            add_remote(device.memory, "other", str(other_hub.path))
        self.entries = [
            self.devices[0].add(title, "\n\n".join(self.word() for _ in range(5)), topic)
            for title, topic in (("Packing", "gotchas/a"), ("Routes", "gotchas/b"))
        ]
        sync(*self.devices)

    def word(self):
        self.written.add(word := f"word{next(self._numbers)}")
        return word

    def step(self):
        deeds = {self.edit: 7, self.exchange: 8, self.confirm: 2, self.resolve: 3, self.delete: 1}
        (deed,) = self.chance.choices(list(deeds), list(deeds.values()))
        device, entry = self.chance.choice(self.devices), self.chance.choice(self.entries)
        if deed != self.exchange and entry in device.memory.view().trash:
            restore_entries(device.memory, [entry])
        else:
            self.do(deed, device, entry)

    def do(self, deed, device, entry):
        """Only words that someone had before their eyes count as discarded on purpose."""
        before = on_show(device.memory.view(), entry)
        deed(device, entry)
        if deed == self.delete:
            self.discarded |= before
        elif deed in (self.edit, self.resolve):
            self.discarded |= before - on_show(device.memory.view(), entry)

    def edit(self, device, entry):
        lines = device.memory.view().find(entry).entry.content.split("\n\n")
        lines[self.chance.randrange(len(lines))] = self.word()
        device.correct(entry, "\n\n".join(lines))

    def confirm(self, device, entry):
        confirm_entries(device.memory, [entry])

    def delete(self, device, entry):
        device.delete(entry)

    def resolve(self, device, entry):
        conflicts = device.memory.view().find(entry).conflicts
        for conflict in [c for c in conflicts if isinstance(c, VersionConflict)][:1]:
            choice = self.chance.choice([Choice.ACCEPT, Choice.REJECT, Choice.REPLACE])
            text = self.word() if choice is Choice.REPLACE else ""
            resolve_conflict(device.memory, conflict, choice, text=text)

    def exchange(self, device, entry):
        assert not device.sync(remotes=(self.chance.choice(["team", "other"]),)).failures

    def criss_cross(self):
        """Two devices each merge the same two edits, in an edit of their own."""
        pair, entry = self.chance.sample(self.devices, 2), self.entries[0]
        for _ in range(2):
            for device in pair:
                self.do(self.edit, device, entry)
            sync(*pair, pair[0])


def has_criss_cross(revisions):
    merges = [set(revision.parents) for revision in revisions if revision.can_be_head]
    return any(len(one & other) > 1 for one, other in combinations(merges, 2))


@pytest.mark.parametrize("seed", SEEDS)
def test_replicas_converge_and_lose_nothing(repo, hub, seed):
    story = Story(hub, Hub(repo, "other"), seed)
    story.criss_cross()
    for _ in range(STEPS):
        story.step()
    first, *others = devices = story.devices
    sync(*devices, *devices)

    assert has_criss_cross(first.revisions())
    assert all(device.state() == first.state() for device in others)
    assert [(run.sent, run.received) for run in map(sync, devices)] == [(0, 0)] * len(devices)
    for device in devices:
        assert words_in(*(revision.entry for revision in device.revisions())) == story.written
    shown = set().union(*(on_show(first.view(), entry) for entry in story.entries))
    assert story.written - story.discarded <= shown
