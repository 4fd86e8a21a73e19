"""Saying where work stands, for the next session on this branch."""

from memviz.actions.guard import check_may_change
from memviz.actions.memory import Memory
from memviz.actions.writing import Draft, Outcome, store_entry
from memviz.model import checkpoint
from memviz.model.errors import Refusal
from memviz.model.revision import Actor


def save_checkpoint(memory: Memory, actor: Actor, summary: str) -> Outcome:
    """A branch has one checkpoint. Those before it are in its history."""
    if not summary.strip():
        raise Refusal("The summary is empty. Say what is done, and what comes next.")
    check_may_change(memory.grant_for(actor), checkpoint.TOPIC)
    title = checkpoint.checkpoint_title(memory.checkout.branch())
    draft = Draft(topic=checkpoint.TOPIC, title=title, content=summary, kind=checkpoint.KIND)
    return store_entry(memory, actor, draft)
