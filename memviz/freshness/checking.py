"""Checking one source of an entry, unless nothing that the last check consulted has changed."""

import logging
from dataclasses import replace
from typing import Any

from memviz.freshness.claims.wording import Wording
from memviz.freshness.evidence import VERSION, anchor_from_json, anchor_to_json, from_json
from memviz.freshness.findings import Finding
from memviz.freshness.look import UNSETTLED, Look
from memviz.freshness.memo import Stamps
from memviz.freshness.paths import is_glob, split_lines
from memviz.freshness.reader import FOLDER
from memviz.model.entry import Source
from memviz.model.states import Freshness
from memviz.model.text import short_hash

log = logging.getLogger(__name__)


class Checker:
    def __init__(self, look: Look) -> None:
        self._look = look
        self._memo = look.reader.memo
        self.consulted: set[str] = set()
        self.stamps: dict[str, str | None] = {}
        """What the checks have rested on, since the caller last emptied it."""

    def check(self, wording: Wording, source: Source) -> list[Finding]:
        path = split_lines(source.path)[0]
        digest = self._look.read(path).hash
        self.stamps[path] = self._look.stamps[path]
        if digest not in (None, FOLDER) and digest == source.evidence.get("hash"):
            return []
        key = short_hash(VERSION, wording.text, source.path, dict(source.evidence))
        findings = self._recall(key)
        if findings is None:
            self._look.stamps = {}
            findings = check_afresh(self._look, wording, source)
            self._note(self._look.stamps)
            if UNSETTLED not in self._look.stamps.values():
                self._memo.keep(key, dict(self._look.stamps), [*map(_to_json, findings)])
        return [replace(finding, source=source) for finding in findings]

    def _note(self, stamps: Stamps) -> None:
        self.consulted.update(stamps)
        self.stamps.update(stamps)

    def _recall(self, key: str) -> list[Finding] | None:
        if not (known := self._memo.recall(key)):
            return None
        self._note(known[0])
        try:
            return [*map(_from_json, known[1])]
        except (ValueError, TypeError) as error:
            log.debug("A saved judgement is damaged: %s", error)
            return None


def check_afresh(look: Look, wording: Wording, source: Source) -> list[Finding]:
    # Most commands meet no changed source, and need none of this loaded.
    from memviz.freshness.check_file import check_file
    from memviz.freshness.check_group import check_group

    evidence, path = from_json(source.evidence), source.path
    is_group = look.is_group(path) if not evidence.hash else evidence.hash == FOLDER
    if is_group and look.real_path(path) and (is_glob(path) or _is_no_file(look, path)):
        return check_group(look, wording, path, evidence)
    return check_file(look, wording, path, evidence)


def _is_no_file(look: Look, path: str) -> bool:
    return look.read(path).hash in (None, FOLDER)


def _to_json(finding: Finding) -> list[Any]:
    anchor = finding.anchor and anchor_to_json(finding.anchor)
    place = finding.moved_to, finding.member, finding.commit
    return [finding.freshness, finding.note, finding.headline, *place, anchor, finding.edits]


def _from_json(fields: list[Any]) -> Finding:
    freshness, note, headline, moved_to, member, commit, anchor, edits = fields
    return Finding(
        Freshness(freshness),
        str(note),
        moved_to=moved_to,
        headline=str(headline),
        member=member,
        anchor=anchor_from_json(anchor),
        commit=commit,
        edits=tuple((int(start), int(end), str(words)) for start, end, words in edits),
    )
