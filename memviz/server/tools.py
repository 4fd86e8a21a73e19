"""The tools that agents call. Each reads its arguments, calls one action and reports on it."""

from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from memviz.actions import reports, serving
from memviz.actions.checkpoint import save_checkpoint
from memviz.actions.details import percent
from memviz.actions.links import add_link
from memviz.actions.memory import Memory, View
from memviz.actions.reports import Detail, Report
from memviz.actions.sync_reports import whole_sync_report
from memviz.actions.sync_triggers import on_agent_start
from memviz.actions.trash import delete
from memviz.actions.usage import note_call, note_read, note_write
from memviz.actions.voting import vote_on
from memviz.actions.whole_sync import Part, sync_everything_for_agent
from memviz.actions.writing import Draft, correct_entry, store_entry
from memviz.model.entry import DEFAULT_WEIGHT, LINK_TYPES, EntryId, Trust
from memviz.model.errors import Refusal
from memviz.model.revision import Actor, ActorKind
from memviz.model.text import shorten
from memviz.recall.briefing import MIN_CONFIDENCE
from memviz.store.access_log import Effect
from memviz.store.secrets import find_secret

Fraction = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
Offset = Annotated[int, Field(ge=0)]

_MOST_LOGGED = 30


class Tools:
    """The docstrings here are what an agent reads, and every word of them costs it tokens."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.reading: tuple[Any, ...] = (
            self.memory_briefing,
            self.memory_context,
            self.memory_query,
            self.memory_stats,
        )
        self.writing: tuple[Any, ...] = (
            self.memory_validate,
            self.memory_store,
            self.memory_correct,
            self.memory_connect,
            self.memory_checkpoint,
            self.memory_sync,
            self.memory_bootstrap,
        )

    def memory_briefing(
        self,
        call: Context,
        max_tokens: Annotated[Count, Field(validation_alias="maxTokens")] = serving.BRIEFING_TOKENS,
    ) -> Report:
        """Call first in every session: this repository's gotchas, the user's corrections, and
        where work on this branch stopped."""
        on_agent_start(self._memory)
        reply = serving.briefing_reply(self._view(), max_tokens)
        note_read(self._memory, agent_of(call).name, "memory_briefing", reply.told)
        return reply.report

    def memory_context(
        self,
        call: Context,
        context: str = "",
        files: list[str] | None = None,
        limit: Count = serving.CONTEXT_LIMIT,
    ) -> Report:
        """Call at the start of each task: what is known that bears on it, best first, and the
        user's preferences. context: the task in plain words. files: the paths you will touch.
        Where fresh is false, the entry may be wrong: read its stalenessNote and check the code."""
        if not (context.strip() or files):
            raise Refusal("Give the task as context, or the paths that you will touch as files.")
        reply = serving.context_reply(self._memory, self._view(), context, files or (), limit)
        asked = context.strip() or " ".join(files or ())
        note_read(self._memory, agent_of(call).name, "memory_context", reply.told, asked)
        return reply.report

    def memory_query(
        self,
        call: Context,
        scope: str = "*",
        detail: Detail = "brief",
        filter: str = "",
        limit: Count = 50,
        offset: Offset = 0,
        min_confidence: Annotated[
            Fraction, Field(validation_alias="minConfidence")
        ] = MIN_CONFIDENCE,
        content_offset: Annotated[Offset, Field(validation_alias="contentOffset")] = 0,
    ) -> Report:
        """List a topic, search for exact words, or read an entry whole (detail standard). scope: a
        topic, or *. filter: an id, words, a|b, -word, "a phrase", tag:x, source:path, trust:user,
        is:stale, since:7d. A long reply gives nextOffset."""
        reply = serving.query_reply(
            self._view(),
            scope=scope,
            detail=detail,
            words=filter,
            limit=limit,
            offset=offset,
            min_confidence=min_confidence,
            content_offset=content_offset,
        )
        asked = filter if scope.strip() in ("*", "") else f"topic:{scope} {filter}"
        note_read(self._memory, agent_of(call).name, "memory_query", reply.told, asked)
        return reply.report

    def memory_validate(
        self,
        call: Context,
        scope: str = "*",
        offset: Offset = 0,
        id: str | None = None,
        confidence: Fraction | None = None,
    ) -> Report:
        """Call after changing code: lists the entries that the code or time has put in doubt, and
        why. Check each, then store it again or correct it. With id and confidence, it instead votes
        for the team on an entry that you have just checked against the code."""
        if id is not None or confidence is not None:
            return self._vote(agent_of(call), id, confidence)
        reply = serving.validation_reply(self._view(), scope, offset)
        # Asking what is in doubt is not being misled by it, so it does not count as serving.
        listed = (served.id for served in reply.told)
        note_call(self._memory, agent_of(call).name, "memory_validate", Effect.READ, listed)
        return reply.report

    def memory_stats(self, call: Context) -> Report:
        """The memory's size and health, by topic, trust and freshness. Use it to see the topics."""
        report = reports.stats_report(self._view())
        note_call(self._memory, agent_of(call).name, "memory_stats", Effect.READ)
        return report

    def memory_store(
        self,
        call: Context,
        topic: str,
        title: str,
        content: str,
        sources: list[str] | None = None,
        trust: Literal["agent-inferred", "agent-confirmed", "user"] = "agent-inferred",
        tags: list[str] | None = None,
        importance: Fraction | None = None,
        kind: str | None = None,
        dry_run: Annotated[bool, Field(validation_alias="dryRun")] = False,
    ) -> Report:
        """Remember one fact that a later session will need. topic: architecture, conventions,
        gotchas, modules/NAME, or the personal user, preferences, recent-work. Give the files it
        rests on as sources, so it is flagged when they change. trust: agent-confirmed if you
        verified it, user if the user said it. The same topic and title overwrites."""
        draft = Draft(
            topic=topic,
            title=title,
            content=content,
            sources=sources,
            tags=tags,
            importance=importance,
            kind=kind,
        )
        agent = agent_of(call)
        outcome = store_entry(self._memory, agent, draft, trust=Trust(trust), dry_run=dry_run)
        if dry_run:
            note_call(self._memory, agent.name, "memory_store", Effect.READ, detail="A dry run")
        else:
            note_write(self._memory, agent.name, "memory_store", outcome)
        return reports.store_report(self._memory, outcome, dry_run=dry_run)

    def memory_correct(
        self,
        call: Context,
        id: str,
        correction: str = "",
        action: Literal["append", "replace", "delete"] = "append",
    ) -> Report:
        """Call when the user says that an entry is wrong: relay their correction, or delete it. A
        change to what a person wrote or confirmed becomes a proposal for them."""
        agent = agent_of(call)
        if action == "delete":
            outcome = delete(self._memory, agent, [id])
        elif not correction.strip():
            raise Refusal("The correction is empty. Give its text, or use the action delete.")
        else:
            draft = Draft(content=correction)
            outcome = correct_entry(self._memory, agent, id, draft, append=action == "append")
        note_write(self._memory, agent.name, "memory_correct", outcome)
        return reports.correct_report(self._memory, outcome, action)

    def memory_connect(
        self,
        call: Context,
        source: Annotated[str, Field(validation_alias="from")],
        to: str,
        type: Annotated[str, Field(json_schema_extra={"enum": list(LINK_TYPES)})] = "related_to",
        weight: Fraction = DEFAULT_WEIGHT,
    ) -> Report:
        """Link two entries by id, such as a gotcha to what it is a gotcha_for. contradicts and
        supersedes mark both as disputed until a person decides."""
        agent = agent_of(call)
        outcome = add_link(self._memory, agent, source, to, type, weight)
        note_write(self._memory, agent.name, "memory_connect", outcome, also=[EntryId(to)])
        return reports.connect_report(self._memory, outcome)

    def memory_checkpoint(self, call: Context, summary: str) -> Report:
        """Call before you stop, or before your context is compacted: what is done and what is next,
        in two or three sentences. The next briefing on this branch includes it."""
        agent = agent_of(call)
        outcome = save_checkpoint(self._memory, agent, summary)
        note_write(self._memory, agent.name, "memory_checkpoint", outcome)
        return reports.checkpoint_report(self._memory, outcome)

    def memory_sync(self, call: Context, only: Part | None = None) -> Report:
        """Call after a decision record (ADR, policy, spec) has changed: brings the pointers to
        those records up to date, then exchanges memory with the team, if there is one. An entry
        with a record is authoritative: obey it, unless it begins SUPERSEDED, DEPRECATED or
        REJECTED."""
        done, agent = sync_everything_for_agent(self._memory, only), agent_of(call).name
        items = done.knowledge.items[:_MOST_LOGGED] if done.knowledge else ()
        changed = (item.entry for item in items)
        note_call(self._memory, agent, "memory_sync", Effect.WRITE, changed, done.line)
        return whole_sync_report(done, most=_MOST_LOGGED)

    def memory_bootstrap(self, call: Context) -> Report:
        """Call when memory is empty: stores what the repository shows of itself, such as its
        layout, commands and modules. Calling it again only brings those entries up to date."""
        # Its readers would slow down the start of every server.
        from memviz.actions.importing import bootstrap_for_agent

        brought, agent = bootstrap_for_agent(self._memory), agent_of(call).name
        entries = brought.entries[:_MOST_LOGGED]
        note_call(self._memory, agent, "memory_bootstrap", Effect.WRITE, entries, brought.line)
        return brought.report

    def _vote(self, agent: Actor, entry: str | None, confidence: float | None) -> Report:
        if entry is None or confidence is None:
            raise Refusal(
                "A vote needs both id and confidence, from 0 to 1. Leave both out to list the "
                "entries that are in doubt."
            )
        outcome = vote_on(self._memory, agent, entry, confidence)
        result = f"Voted {percent(confidence)}" if outcome.change.revisions else "Unchanged"
        voted = [outcome.entry.id]
        note_call(self._memory, agent.name, "memory_validate", Effect.WRITE, voted, result)
        return reports.vote_report(self._memory, outcome, confidence)

    def _view(self) -> View:
        return self._memory.view().for_agents()


def agent_of(call: Context[Any, Any] | None) -> Actor:
    client = call and call.session.client_params
    name = client.client_info.name if client else ""
    return Actor(ActorKind.AGENT, ("" if find_secret(name) else shorten(name, 60)) or "an agent")
