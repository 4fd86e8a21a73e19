"""Judging private entries apart, since judgements quote an entry and are cached on disk."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from memviz.freshness.judge import Judge, Judgement
from memviz.freshness.reader import SourceReader
from memviz.model.record import Record


class DiscreetJudge(Judge):
    def __init__(
        self,
        reader: SourceReader,
        unsaved: SourceReader,
        lifetimes: Mapping[str, float],
        now: datetime,
        copies: Path,
    ) -> None:
        """What `unsaved` remembers stays in the process."""
        super().__init__(reader, lifetimes, now, copies)
        self._unsaved = unsaved
        self._private = Judge(unsaved, lifetimes, now)

    def judge(self, record: Record) -> Judgement:
        if record.locked:
            return Judgement((), 0)
        return self._private.judge(record) if record.entry.private else super().judge(record)

    def finish(self, *, whole: bool = True) -> None:
        super().finish(whole=whole)
        self._private.finish(whole=whole)
        if not self._unsaved.consulted <= self._reader.consulted:
            self._reader.consulted |= self._unsaved.consulted
