"""What an agent is told. The server sends it, and the window previews the very same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from memviz.actions import paging, reports
from memviz.actions.context import PREFERENCE, context_for
from memviz.actions.memory import Memory, View
from memviz.actions.reports import Detail, Report
from memviz.model.entry import EntryId, within_topic
from memviz.model.text import count_entries
from memviz.model.times import format_time
from memviz.recall.briefing import brief
from memviz.recall.lookup import passing
from memviz.recall.selection import dependability, doubted_first
from memviz.recall.served import Served, is_doubted, topic_of

BRIEFING_TOKENS = 200
CONTEXT_LIMIT = 10

_MOST_TOPICS = 8
_SIDE_TOKENS = 1_500
"""For a reply's second list: the preferences, or the conflicts."""


@dataclass(frozen=True, slots=True)
class Reply:
    report: Report
    told: Sequence[Served]
    reasons: Mapping[EntryId, str] = field(default_factory=dict)
    """Why each was chosen, where a choice was made."""
    activation: Mapping[EntryId, float] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return paging.as_text(paging.bounded(self.report))


def briefing_reply(view: View, max_tokens: int = BRIEFING_TOKENS) -> Reply:
    entries = view.here
    budget = min(max_tokens, paging.PAGE_TOKENS)
    briefing = brief(entries, budget)
    # Quotes and line ends cost more once they are JSON.
    while (tokens := paging.cost(briefing.text)) > paging.PAGE_TOKENS:
        budget = budget * paging.PAGE_TOKENS // tokens - 1
        briefing = brief(entries, budget)
    oldest = min((served.entry.created for served in entries.values()), default=None)
    report = {
        "briefing": briefing.text,
        "entryCount": len(view.entries),
        "staleEntries": len(entries.where(is_doubted)),
        "oldestEntry": oldest and format_time(oldest),
        "suggestion": reports.suggestion(view),
    }
    reasons = {line.served.id: line.reason.value for line in briefing.lines}
    told = [line.served for line in briefing.lines]
    return Reply(report, told, reasons, dict.fromkeys(reasons, 1.0))


def context_reply(
    memory: Memory, view: View, task: str, files: Sequence[str] = (), limit: int = CONTEXT_LIMIT
) -> Reply:
    context = context_for(memory, view, task, files, limit)
    preferences = paging.page(map(_brief_report, context.preferences), _SIDE_TOKENS)
    found = [recalled.served for recalled in context.entries]
    entries = paging.page(map(_brief_report, found), paging.PAGE_TOKENS - paging.cost(preferences))
    told = [*found[: len(entries)], *context.preferences[: len(preferences)]]
    report: Report = {"entries": entries}
    if preferences:
        report["preferences"] = preferences
    if left_out := len(found) + len(context.preferences) - len(told):
        report["truncated"] = f"{count_entries(left_out)} did not fit. memory_query has pages."
    if advice := _context_advice(told, relevant=bool(context.activation)):
        report["suggestion"] = advice
    reasons = {served.id: PREFERENCE for served in context.preferences}
    reasons |= {recalled.served.id: recalled.why for recalled in context.entries}
    return Reply(report, told, reasons, context.activation)


def query_reply(
    view: View,
    *,
    scope: str,
    detail: Detail,
    words: str,
    limit: int,
    offset: int,
    min_confidence: float,
    content_offset: int,
) -> Reply:
    table = view.entries
    found = passing(table, scope=scope, words=words)
    unsound = table.having(
        _confidence, *(c for c in table.labels(_confidence) if c < min_confidence)
    )
    withheld = len(unsound if found is None else unsound & found)
    total = len(table if found is None else found) - withheld
    ranked = table.first(dependability, offset + limit, found, but=unsound)
    entries = paging.page(
        paging.with_content_from(reports.entry_report(served, detail), content_offset)
        for served in ranked[offset:]
    )
    end = offset + len(entries)
    report = {"scope": scope, "detail": detail, "entries": entries, "totalEntries": total}
    if withheld:
        report["belowMinConfidence"] = withheld
    report |= _next_page(end, total)
    if topics := _topics_meant(view, scope):
        report["suggestion"] = f"There is no such topic. Try {', '.join(topics)}."
    if any("nextContentOffset" in entry for entry in entries):
        report["truncated"] = (
            "An entry with nextContentOffset is cut short. For the rest, pass its id as filter "
            "and that number as contentOffset."
        )
    return Reply(report, ranked[offset:end])


def validation_reply(view: View, scope: str, offset: int) -> Reply:
    found = passing(view.entries, scope=scope)
    within = view.entries.values() if found is None else view.entries.pick(found)
    disputed = sorted((served for served in within if served.conflicts), key=dependability)
    every, doubted = reports.conflicts_of(disputed), doubted_first(within)
    conflicts = paging.page((reports.conflict_report(view, c) for c in every), _SIDE_TOKENS)
    entries = paging.page(
        (reports.doubt_report(served, "brief") for served in doubted[offset:]),
        paging.PAGE_TOKENS - paging.cost(conflicts),
    )
    counts = reports.freshness_counts(within)
    report: Report = {"conflicts": conflicts, "counts": counts, "entries": entries}
    if len(conflicts) < len(every):
        report["truncated"] = (
            f"{len(conflicts):,} of {len(every):,} conflicts are shown. "
            "memory_query with the filter is:disputed pages through their entries."
        )
    end = offset + len(entries)
    report |= _next_page(end, len(doubted))
    return Reply(report, doubted[offset:end])


def _brief_report(served: Served) -> Report:
    return reports.entry_report(served, "brief")


def _confidence(served: Served) -> tuple[float]:
    return (served.confidence,)


def _topics_meant(view: View, scope: str) -> list[str]:
    """Empty if `scope` is a topic."""
    topics = sorted(view.entries.labels(topic_of))
    if any(within_topic(topic, scope) for topic in topics):
        return []
    word = scope[:200].strip("*/ ").casefold()
    close = [topic for topic in topics if word in topic.casefold()]
    return (close or get_close_matches(word, topics) or topics)[:_MOST_TOPICS]


def _next_page(end: int, total: int) -> Report:
    if end >= total:
        return {}
    advice = f"This is one page, with {total - end:,} more to come: call again with offset {end}."
    return {"nextOffset": end, "suggestion": advice}


def _context_advice(told: Sequence[Served], *, relevant: bool) -> str | None:
    if not relevant:
        return "Nothing is remembered about this, so read the code."
    if advice := reports.sync_advice(told):
        return advice
    if doubted := sum(not served.freshness.holds or served.disputed for served in told):
        return f"{doubted} of these may be wrong: read the notes, and check the code first."
    if any(reports.is_abridged(served) for served in told):
        return "For a whole text: memory_query, with its id as filter and detail standard."
    return None
