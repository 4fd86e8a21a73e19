"""Deciding how fresh an entry is in this checkout. Nothing here writes a revision."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path

from memviz.freshness.checking import Checker
from memviz.freshness.claims.wording import Wording
from memviz.freshness.findings import Finding, Suggestion, suggest
from memviz.freshness.look import Look
from memviz.freshness.memo import Stamps
from memviz.freshness.reader import SourceReader
from memviz.model.entry import within_topic
from memviz.model.record import Record
from memviz.model.states import Freshness
from memviz.model.text import count

__all__ = ["LIFETIME_DAYS", "Finding", "Judge", "Judgement", "Suggestion", "lifetime_of"]

LIFETIME_DAYS: Mapping[str, float] = {
    "default": 60,
    "architecture": 90,
    "recent-work": 7,
    "gotchas": 0,
    "preferences": 0,
    "user": 0,
}
"""By topic. Zero is for ever."""

_MOST_NOTES = 3
_FAR_DAYS = 1000


@dataclass(frozen=True, slots=True)
class Judgement:
    findings: tuple[Finding, ...]
    """The worst first."""
    confidence: float
    suggestion: Suggestion | None = None
    stamps: Stamps = field(default_factory=dict, compare=False)
    """It holds while these files stay as they are…"""
    until: datetime | None = field(default=None, compare=False)
    """…and no longer than this."""

    @property
    def headline(self) -> str | None:
        return (self.findings[0].headline or self.findings[0].note) if self.findings else None

    @property
    def freshness(self) -> Freshness:
        return self.findings[0].freshness if self.findings else Freshness.FRESH

    @property
    def note(self) -> str | None:
        notes = [finding.note for finding in self.findings[:_MOST_NOTES]]
        if (more := len(self.findings) - _MOST_NOTES) > 0:
            notes.append(f"And {more} more.")
        return " ".join(notes) or None


class Judge:
    """Judges entries at one moment, looking at each source only once."""

    def __init__(
        self,
        reader: SourceReader,
        lifetimes: Mapping[str, float],
        now: datetime,
        copies: Path | None = None,
    ) -> None:
        """`copies` holds cited versions that git lacks. Judgements are cached next to it."""
        self._reader = reader
        self._checker = Checker(Look(reader, copies))
        self._cache = copies and copies.parent
        if self._cache:
            reader.memo.load(self._cache)
        self.lifetime = cache(partial(lifetime_of, lifetimes))
        self._now = now

    def judge(self, record: Record) -> Judgement:
        entry = record.entry
        # A pointer rests on its whole record, and not on the parts that its words name.
        wording = Wording("", "") if entry.pointer else Wording(*entry.text)
        stamps = self._checker.stamps = {}
        findings = [f for source in entry.sources for f in self._checker.check(wording, source)]
        if entry.pointer:
            findings = _of_pointer(record, findings)
        halvings = int(any(finding.freshness.disproved for finding in findings))
        days = 0 if record.corrected or entry.pointer else self.lifetime(entry.topic)
        age = (self._now - entry.checked) / timedelta(days=1)
        next_change = days
        if days and age >= days:
            next_change = min(int(age) + 1, (age // days + 1) * days)
            halvings += int(age // days)
            note = f"Not confirmed for {count(int(age), 'day')}"
            findings.append(Finding(Freshness.EXPIRED, f"{note}.", headline=note))
        findings.sort(key=lambda finding: -finding.freshness.severity)
        until = self._now + timedelta(days=min(next_change - age, _FAR_DAYS)) if days else None
        confidence = entry.confidence * 0.5**halvings
        return Judgement(tuple(findings), confidence, suggest(wording, findings), stamps, until)

    def finish(self, *, whole: bool = True) -> None:
        """After judging the `whole` memory, this spares the next command from doing it again."""
        reader, consulted = self._reader, self._checker.consulted
        if whole:
            reader.consulted = frozenset(consulted)
            if self._cache:
                reader.memo.save(self._cache)
        elif not consulted <= reader.consulted:
            reader.consulted |= consulted


def lifetime_of(lifetimes: Mapping[str, float], topic: str) -> float:
    closest = max((t for t in lifetimes if within_topic(topic, t)), key=len, default=None)
    return lifetimes[closest or "default"]


def _of_pointer(record: Record, findings: list[Finding]) -> list[Finding]:
    if record.outdated and not findings:
        note = "Its record no longer says this"
        return [Finding(Freshness.STALE, f"{note}.", headline=note)]
    # Records are so alike that where a changed one has moved to is only a guess.
    note = "Its record is no longer there"
    return [
        Finding(Freshness.STALE, f"{note}.", headline=note)
        if finding.moved_to and finding.freshness.disproved
        else finding
        for finding in findings
    ]
