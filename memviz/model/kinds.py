"""The usual kinds of entry. Any other text is accepted too, and gets no treatment of its own."""

from memviz.model.entry import Entry

CORE = "core"
TRACE = "memory_trace"
"""What consolidating makes of several notes."""
TURN = "conversation"
TASK_STATE = "task_state"
VARIABLE = "working_variable"
STEP = "reasoning_chain"
EPISODES = "episodic", "experience"

LASTING_KINDS = (
    *("knowledge", "preference", "skill", "goal", "relationship", "personality", "semantic"),
    *(*EPISODES, CORE, TRACE),
)
PASSING_KINDS = (
    *("working", TURN, TASK_STATE, "user_intent", "context_switch", "decision_point", "feedback"),
    *("workflow_state", "temporary_fact", VARIABLE, STEP, "computation_step", "scratchpad_note"),
    *("intermediate_result", "cache_entry", "temporary_state", "debug_info"),
)
KINDS = (*LASTING_KINDS, *PASSING_KINDS)


def usual_spelling(kind: str) -> str:
    """`task_state` for `Task state`. A kind that is not a usual one stays as it was typed."""
    plain = kind.casefold().replace(" ", "_").replace("-", "_")
    return plain if plain in KINDS else kind


def is_core(entry: Entry) -> bool:
    """Whether it claims to be. `Served.pinned` says whether a person made it so."""
    return entry.kind.casefold() == CORE
