"""Taking the corrections that follow from the code."""

from collections.abc import Sequence
from dataclasses import replace

from memviz.actions.memory import Memory
from memviz.actions.writing import chosen, confirmed
from memviz.model.entry import Trust
from memviz.model.errors import Refusal
from memviz.model.revision import Action
from memviz.recall.served import Served
from memviz.store.batch import Batch, Change
from memviz.store.config import Config


def use_suggestions(memory: Memory, entries: Sequence[Served]) -> Change:
    """Correct each entry as suggested, unless it or its code has changed since that was read."""
    seen = {served.id: served.entry for served in entries}

    def fill(batch: Batch) -> None:
        judge = memory.judge(Config())
        for served, record in zip(entries, chosen(batch, seen, seen), strict=True):
            suggestion = judge.judge(record).suggestion
            if suggestion is None or suggestion != served.suggestion:
                raise Refusal(
                    f"The code behind “{record.entry.title}” changed just now, so nothing was "
                    "done. Read it again."
                )
            entry = replace(
                record.entry,
                title=suggestion.title,
                content=suggestion.content,
                trust=Trust.USER,
            )
            batch.put(confirmed(batch, entry), Action.CORRECT)

    return memory.store.write(memory.person(), fill)
