"""The tools that agents call. Each reads its arguments, calls one action and reports on it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from memviz.actions import agent_writes, reports, serving, working_context, write_reports
from memviz.actions.checkpoint import save_checkpoint
from memviz.actions.details import percent
from memviz.actions.guard import check_writes_everywhere, writes_everywhere
from memviz.actions.memory import Memory
from memviz.actions.reports import Detail, Report
from memviz.actions.sync_reports import whole_sync_report
from memviz.actions.sync_triggers import on_agent_start
from memviz.actions.usage import note_call, note_read, note_write
from memviz.actions.whole_sync import Part, sync_everything_for_agent
from memviz.actions.writing import Draft
from memviz.model.entry import DEFAULT_WEIGHT, LINK_TYPES, EntryId, Layer, Trust
from memviz.model.errors import Refusal
from memviz.model.lifetimes import Caller, lifetime_for, new_conversation
from memviz.recall.briefing import MIN_CONFIDENCE
from memviz.server import session
from memviz.server.callers import Call, Callers, agent_of, reminder
from memviz.store.access_log import Effect

Fraction = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
Offset = Annotated[int, Field(ge=0)]

_MOST_LOGGED = 30


class Tools:
    """The docstrings here are what an agent reads, and every word of them costs it tokens."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._callers = Callers()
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
            self.memory_session,
            self.memory_sync,
            self.memory_bootstrap,
        )

    def memory_briefing(
        self,
        call: Context,
        max_tokens: Annotated[Count, Field(validation_alias="maxTokens")] = serving.BRIEFING_TOKENS,
        conversation: str = "",
    ) -> Report:
        """Call first in every session: this repository's gotchas, the user's corrections, and
        where work on this branch stopped."""
        caller = self._callers.of(call, conversation)
        if writes_everywhere(self._memory, caller.actor):
            on_agent_start(self._memory)
        reply = serving.briefing_reply(self._memory.view_for(caller), max_tokens)
        self._note_read(caller, "memory_briefing", reply)
        return reply.report

    def memory_context(
        self,
        call: Context,
        context: str = "",
        files: list[str] | None = None,
        limit: Count = serving.CONTEXT_LIMIT,
        conversation: str = "",
    ) -> Report:
        """Call at the start of each task: what is known that bears on it, best first, and the
        user's preferences. context: the task in plain words. files: the paths you will touch.
        Where fresh is false, the entry may be wrong: read its stalenessNote and check the code."""
        if not (context.strip() or files):
            raise Refusal("Give the task as context, or the paths that you will touch as files.")
        caller = self._callers.of(call, conversation)
        reply = serving.context_reply(
            self._memory, self._memory.view_for(caller), context, files or (), limit
        )
        asked = context.strip() or " ".join(files or ())
        self._note_read(caller, "memory_context", reply, asked)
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
        conversation: str = "",
    ) -> Report:
        """List a topic, search for exact words, or read an entry whole (detail standard). scope: a
        topic, or *. filter: an id, words, a|b, -word, "a phrase", tag:x, source:path, trust:user,
        is:stale, since:7d. A long reply gives nextOffset."""
        caller = self._callers.of(call, conversation)
        reply = serving.query_reply(
            self._memory.view_for(caller),
            scope=scope,
            detail=detail,
            words=filter,
            limit=limit,
            offset=offset,
            min_confidence=min_confidence,
            content_offset=content_offset,
        )
        asked = filter if scope.strip() in ("*", "") else f"topic:{scope} {filter}"
        self._note_read(caller, "memory_query", reply, asked)
        return reply.report

    def memory_validate(
        self,
        call: Context,
        scope: str = "*",
        offset: Offset = 0,
        id: str | None = None,
        confidence: Fraction | None = None,
        conversation: str = "",
    ) -> Report:
        """Call after changing code: lists the entries that the code or time has put in doubt, and
        why. Check each, then store it again or correct it. With id and confidence, it instead votes
        for the team on an entry that you have just checked against the code."""
        caller = self._callers.of(call, conversation)
        if id is not None or confidence is not None:
            return self._vote(caller, id, confidence)
        reply = serving.validation_reply(self._memory.view_for(caller), scope, offset)
        # Asking what is in doubt is not being misled by it, so it does not count as serving.
        listed = (served.id for served in reply.told)
        note_call(self._memory, agent_of(call).name, "memory_validate", Effect.READ, listed)
        return reply.report

    def memory_stats(self, call: Context) -> Report:
        """The memory's size and health, by topic, trust and freshness. Use it to see the topics."""
        report = reports.stats_report(self._memory.view_for(self._callers.of(call)))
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
        layer: Literal["persistent", "contextual", "ephemeral"] | None = None,
        ttl: float | None = None,
        dry_run: Annotated[bool, Field(validation_alias="dryRun")] = False,
        conversation: str = "",
    ) -> Report:
        """Remember one fact that a later session will need. topic: architecture, conventions,
        gotchas, modules/NAME, or the personal user, preferences, recent-work. Give the files it
        rests on as sources, so it is flagged when they change. trust: agent-confirmed if you
        verified it, user if the user said it. The same topic and title overwrites. kind:
        knowledge, experience, preference, skill, goal, episodic, or core (pinned, if a person
        accepts it). layer: contextual is for this conversation only and ends after ttl seconds (a
        day); ephemeral is also never written to disk."""
        caller = self._callers.of(call, conversation)
        now = self._memory.clock()
        draft = Draft(
            topic=topic,
            title=title,
            content=content,
            sources=sources,
            tags=tags,
            importance=importance,
            kind=kind,
            lifetime=lifetime_for(layer and Layer(layer), ttl, now, caller.conversation),
        )
        agent = caller.actor
        outcome = agent_writes.store(
            self._memory, caller, draft, trust=Trust(trust), dry_run=dry_run
        )
        if dry_run:
            note_call(self._memory, agent.name, "memory_store", Effect.READ, detail="A dry run")
        else:
            note_write(self._memory, agent.name, "memory_store", outcome)
        report = write_reports.store_report(self._memory, outcome, dry_run=dry_run, caller=caller)
        return report | reminder(call) if draft.lifetime else report

    def memory_correct(
        self,
        call: Context,
        id: str,
        correction: str = "",
        action: Literal["append", "replace", "delete"] = "append",
        conversation: str = "",
    ) -> Report:
        """Call when the user says that an entry is wrong: relay their correction, or delete it. A
        change to what a person wrote or confirmed becomes a proposal for them."""
        caller = self._callers.of(call, conversation)
        if action == "delete":
            outcome = agent_writes.delete(self._memory, caller, id)
        elif not correction.strip():
            raise Refusal("The correction is empty. Give its text, or use the action delete.")
        else:
            append = action == "append"
            outcome = agent_writes.correct(self._memory, caller, id, correction, append=append)
        note_write(self._memory, caller.actor.name, "memory_correct", outcome)
        return write_reports.correct_report(self._memory, outcome, action, caller)

    def memory_connect(
        self,
        call: Context,
        source: Annotated[str, Field(validation_alias="from")],
        to: str,
        type: Annotated[str, Field(json_schema_extra={"enum": list(LINK_TYPES)})] = "related_to",
        weight: Fraction = DEFAULT_WEIGHT,
        conversation: str = "",
    ) -> Report:
        """Link two entries by id, such as a gotcha to what it is a gotcha_for. contradicts and
        supersedes mark both as disputed until a person decides."""
        caller = self._callers.of(call, conversation)
        outcome = agent_writes.connect(self._memory, caller, source, to, type, weight)
        note_write(self._memory, caller.actor.name, "memory_connect", outcome, also=[EntryId(to)])
        return write_reports.connect_report(self._memory, outcome, caller)

    def memory_checkpoint(self, call: Context, summary: str) -> Report:
        """Call before you stop, or before your context is compacted: what is done and what is next,
        in two or three sentences. The next briefing on this branch includes it."""
        agent = agent_of(call)
        outcome = save_checkpoint(self._memory, agent, summary)
        note_write(self._memory, agent.name, "memory_checkpoint", outcome)
        return write_reports.checkpoint_report(self._memory, outcome, self._callers.of(call))

    def memory_session(
        self,
        call: Context,
        action: session.Action,
        type: working_context.NoteType = "turn",
        title: str = "",
        content: str = "",
        scope: str = "",
        importance: Fraction | None = None,
        ttl: float | None = None,
        max_tokens: Annotated[
            Count, Field(validation_alias="maxTokens")
        ] = working_context.CONTEXT_TOKENS,
        conversation: str = "",
    ) -> Report:
        """Optional working memory, which only this conversation sees. open and end act on the
        conversation (give its id to resume it) or, with scope, on a nested scope whose variables
        and steps end with it. record keeps a turn, the task's state, a variable or a reasoning
        step. get returns the notes within maxTokens; expand adds related memory, compress shortens
        each, summarize gives one text, and prune deletes what does not fit. At the end, notes of
        importance 0.7 or more are offered to the user for keeping."""
        memory, scope = self._memory, scope.strip()
        if action == "open" and not scope:
            conversation = conversation or new_conversation()
        caller = self._callers.of(call, conversation)
        if action == "open" and scope:
            report = session.open_scope(memory, caller, scope)
        elif action == "end" and scope:
            report = session.end_scope(memory, caller, scope)
        elif scope:
            raise Refusal("scope goes with open and end. A note joins the innermost open scope.")
        elif action == "end":
            report = session.end(memory, caller)
            self._callers.leave(call, caller.conversation)
            return report
        elif action == "record":
            draft = Draft(title=title.strip(), content=content, importance=importance)
            outcome = working_context.record(memory, caller, type, draft, ttl)
            note_write(memory, caller.actor.name, session.TOOL, outcome)
            report = write_reports.note_report(outcome)
        else:
            report = session.read(memory, caller, action, content, max_tokens)
            if action == "open":
                self._callers.enter(call, caller.conversation)
        scopes = list(memory.ephemera.scope(caller.conversation))
        return {**reminder(call), **report, "conversation": caller.conversation, "scopes": scopes}

    def memory_sync(self, call: Context, only: Part | None = None) -> Report:
        """Call after a decision record (ADR, policy, spec) has changed: brings the pointers to
        those records up to date, then exchanges memory with the team, if there is one. An entry
        with a record is authoritative: obey it, unless it begins SUPERSEDED, DEPRECATED or
        REJECTED."""
        check_writes_everywhere(self._memory, agent_of(call), "sync")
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

        check_writes_everywhere(self._memory, agent_of(call), "describe the repository")
        brought, agent = bootstrap_for_agent(self._memory), agent_of(call).name
        entries = brought.entries[:_MOST_LOGGED]
        note_call(self._memory, agent, "memory_bootstrap", Effect.WRITE, entries, brought.line)
        return brought.report

    def _vote(self, caller: Caller, entry: str | None, confidence: float | None) -> Report:
        if entry is None or confidence is None:
            raise Refusal(
                "A vote needs both id and confidence, from 0 to 1. Leave both out to list the "
                "entries that are in doubt."
            )
        outcome = agent_writes.vote(self._memory, caller, entry, confidence)
        result = f"Voted {percent(confidence)}" if outcome.change.revisions else "Unchanged"
        voted = [outcome.entry.id]
        note_call(self._memory, caller.actor.name, "memory_validate", Effect.WRITE, voted, result)
        return write_reports.vote_report(self._memory, outcome, confidence, caller)

    def withholds(self, call: Call | None, arguments: Mapping[str, Any]) -> bool:
        """Whether a call's words stay out of every log, as they may be an ephemeral note's."""
        if arguments.get("layer") == Layer.EPHEMERAL or arguments.get("type") in (
            "variable",
            "step",
        ):
            return True
        named = arguments.get("conversation") or self._callers.of(call).conversation
        return bool(self._memory.ephemera.notes(str(named)))

    def _note_read(self, caller: Caller, tool: str, reply: serving.Reply, asked: str = "") -> None:
        asked = "" if self._memory.ephemera.notes(caller.conversation) else asked
        note_read(self._memory, caller.actor.name, tool, reply.told, asked)
