"""One remote's branch as it was last fetched: reading it, and comparing it with this store."""

import re
from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass
from datetime import datetime

from memviz.git.depot import Depot, File
from memviz.git.remote_run import Patience
from memviz.model.entry import EntryId
from memviz.model.progress import Progress, tracked
from memviz.model.revision import Kind, Revision, RevisionId
from memviz.store.holdings import Holdings
from memviz.store.packs import Pack
from memviz.sync.team.cards import MAX_CARD_BYTES, clock_lead, read_card
from memviz.sync.team.ledger import Ledger, Line, Sighting
from memviz.sync.team.screen import read_remote_pack

MAX_PACK_BYTES = 100 * 2**20

_PACK = re.compile(r"history/[0-9a-f]{2}/[0-9a-f]{32}\.jsonl")
_CARD = re.compile(r"members/[0-9a-f]{64}\.json")
_AT_ONCE = 32 * 2**20


@dataclass(frozen=True, slots=True)
class Offer:
    """What a remote has that this store lacks. A revoked key's revisions are in neither."""

    accepted: list[Line]
    held: list[Line]
    everything: list[Line]


class Shelf:
    def __init__(self, url: str, ledger: Ledger, depot: Depot, progress: Progress) -> None:
        self.url = url
        self._ledger = ledger
        self._depot = depot
        self._progress = progress
        self._packs: dict[str, Pack] = {}

    def follow(self, tip: str | None, began: datetime, ended: datetime, patience: Patience) -> None:
        """Verify whatever is new in a commit that was fetched between these moments."""
        before, files = self._ledger.sighting(self.url), None
        if tip != before.tip:
            listing = self._depot.files(tip, patience) if tip else []
            known = self._ledger.files(self.url)
            changed = [file for file in listing if known.get(file.path) != file.blob]
            cards = [file for file in changed if _CARD.fullmatch(file.path)]
            packs = [file for file in changed if _PACK.fullmatch(file.path)]
            self._verify(
                [file for file in packs if not self._ledger.knows(file.path, file.blob)], patience
            )
            self._read_cards(cards, before.seen, ended, patience)
            files = {file.path: file.blob for file in listing}
        self._ledger.note_sighting(self.url, Sighting(tip, began, before.failure), files)

    def offer(
        self, wanted: Set[RevisionId], ours: Holdings, accepted: Set[str], revoked: Collection[str]
    ) -> Offer:
        lines = {
            line.id: line
            for line in self._ledger.lines(self.url, wanted)
            if line.entry not in ours.personal
            and (line.kind == Kind.PURGE or line.entry not in ours.purged)
        }.values()
        return Offer(
            accepted=[line for line in lines if line.key in accepted],
            held=[line for line in lines if line.key not in accepted and line.key not in revoked],
            everything=list(lines),
        )

    def outgoing(
        self, lacking: Set[RevisionId], ours: Holdings, revoked: Collection[str]
    ) -> set[RevisionId]:
        """Those of the revisions that it lacks which may go to it."""
        entries = {ours.shared[revision][0] for revision in lacking}
        # One that was made personal leaves the team's memory, but only if it ever got there.
        personal = entries & ours.personal
        personal -= {line.entry for line in self._ledger.lines_about(self.url, personal)}
        # Even a purge that is not yet believed here must not be undone by sending the text again.
        staying: set[EntryId] = personal | (self.erased(revoked) - ours.purged) | ours.tainted
        return {revision for revision in lacking if ours.shared[revision][0] not in staying}

    def erased(self, revoked: Collection[str]) -> set[EntryId]:
        """The entries for which it holds a purge, believed here or not."""
        return {line.entry for line in self._ledger.purges(self.url) if line.key not in revoked}

    def load(self, lines: Collection[Line], patience: Patience) -> list[Revision]:
        paths = {line.blob: line.path for line in lines}
        unread = paths.keys() - self._packs.keys()
        for blob, data in self._depot.read(unread, patience).items():
            self._packs[blob] = read_remote_pack(paths[blob], data)
        wanted = {line.id for line in lines}
        found = {r.id: r for blob in paths for r in self._packs[blob].revisions if r.id in wanted}
        return sorted(found.values(), key=lambda revision: revision.order)

    def _verify(self, new: list[File], patience: Patience) -> None:
        large = (f"It is over the limit of {MAX_PACK_BYTES // 2**20} MB a pack.",)
        self._ledger.note_packs(
            (file.path, file.blob, Pack((), large)) for file in new if file.size > MAX_PACK_BYTES
        )
        for group in _in_groups([file for file in new if file.size <= MAX_PACK_BYTES]):
            contents = self._depot.read({file.blob for file in group}, patience)
            packs = [
                (file.path, file.blob, read_remote_pack(file.path, contents[file.blob]))
                for file in tracked(group, "Verifying the team's changes", self._progress)
            ]
            self._ledger.note_packs(packs)
            self._packs.update((blob, pack) for _, blob, pack in packs)

    def _read_cards(
        self, files: list[File], absent: datetime | None, present: datetime, patience: Patience
    ) -> None:
        readable = {file.blob for file in files if file.size <= MAX_CARD_BYTES}
        contents: Mapping[str, bytes] = self._depot.read(readable, patience)
        known = self._ledger.cards(self.url)
        for file in files:
            try:
                card = read_card(file.path, contents.get(file.blob, b""))
            except ValueError as error:
                fault = Pack((), (f"This member's card was rejected: {error}.",))
                self._ledger.note_packs([(file.path, file.blob, fault)])
                continue
            if card.key not in known or known[card.key][0] != card:
                self._ledger.note_card(self.url, card, clock_lead(card, absent, present))


def _in_groups(files: list[File]) -> list[list[File]]:
    groups: list[list[File]] = []
    room = 0
    for file in files:
        if not groups or file.size > room:
            groups.append([])
            room = _AT_ONCE
        groups[-1].append(file)
        room -= file.size
    return groups
