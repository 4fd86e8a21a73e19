"""Voting on an entry's text."""

from memviz.actions.memory import Memory
from memviz.actions.writer import Outcome, check_may_write, only_proposes
from memviz.actions.writing import Seen, chosen
from memviz.model.errors import Refusal
from memviz.model.revision import Action, Actor, ActorKind
from memviz.model.vote import cast_on, confidence_of
from memviz.store.visit import Visit

DOUBT = 0.0
"""What a person votes by saying that they doubt an entry."""


def vote_on(
    memory: Memory, actor: Actor, entry_id: str, confidence: float, *, seen: Seen | None = None
) -> Outcome:
    """Say how sure one is of the current text. The entry itself is left as it is."""
    if not 0 <= confidence <= 1:
        raise Refusal(f"A vote's confidence must be from 0 to 1, and {confidence} is not.")

    def commit(visit: Visit) -> Outcome:
        check_may_write(visit.config, actor)
        if only_proposes(visit.config, actor, None, Action.VOTE):
            raise Refusal(
                "Agents may only propose changes to this memory, and a vote cannot be proposed. "
                "Tell the user what you found."
            )
        batch, own = visit.begin(actor), memory.identity.own_keys()
        (record,) = chosen(batch, [entry_id], seen)
        ours = [vote for vote in record.votes if vote.key in own]
        persons = [vote.confidence for vote in ours if vote.by_person][-1:]
        warnings = []
        if actor.kind == ActorKind.HUMAN:
            before: list[float | None] = [*persons]
        else:
            cast = cast_on(batch.history(record.entry.id), record.entry)
            before = [confidence_of(r) for r in cast if r.key in own and r.actor.kind == actor.kind]
            if persons:
                warnings.append(
                    "The user's own word on this text counts in place of your vote. "
                    "If it is wrong, tell them, or propose a change with memory_correct."
                )
        if before[-1:] == [confidence]:
            warnings.append("This vote was already cast, so nothing was written.")
        else:
            batch.vote(record, confidence)
        return Outcome(record.entry, visit.commit(batch), tuple(warnings))

    return memory.store.visit(commit)
