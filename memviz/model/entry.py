"""An entry: one thing that is believed about a repository."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NewType

from memviz.model.imported import Imported
from memviz.model.pointer import Pointer, without_reference
from memviz.model.text import fold

EntryId = NewType("EntryId", str)
Json = Mapping[str, Any]

LINK_TYPES = (
    "related_to",
    "requires",
    "uses",
    "part_of",
    "is_a",
    "gotcha_for",
    "prefers",
    "works_on",
    "supersedes",
    "contradicts",
)
PREFERENCE_TOPICS = ("user", "preferences")
"""What is in these holds for every task."""
PERSONAL_TOPICS = (*PREFERENCE_TOPICS, "recent-work")
USUAL_TOPICS = ("architecture", "conventions", "gotchas", *PERSONAL_TOPICS)
DEFAULT_TOPIC = "notes"
DEFAULT_KIND = "knowledge"
DEFAULT_IMPORTANCE = 0.5
DEFAULT_WEIGHT = 0.8


class Trust(StrEnum):
    """Where an entry claims to come from, from the least trusted to the most."""

    AGENT_INFERRED = "agent-inferred"
    AGENT_CONFIRMED = "agent-confirmed"
    USER = "user"

    @property
    def confidence(self) -> float:
        """The confidence that a claim of this trust starts with."""
        return {Trust.AGENT_INFERRED: 0.7, Trust.AGENT_CONFIRMED: 0.85, Trust.USER: 1.0}[self]


class Layer(StrEnum):
    """How long an entry lives."""

    PERSISTENT = "persistent"
    CONTEXTUAL = "contextual"
    EPHEMERAL = "ephemeral"


@dataclass(frozen=True, slots=True)
class Lifetime:
    """That of an entry which is not persistent."""

    layer: Layer
    ends: datetime
    conversation: str = ""


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    digest: str
    """The SHA-256 of its bytes."""
    size: int
    text: str = ""
    """What it can be found by, besides its name."""


@dataclass(frozen=True, slots=True)
class Link:
    target: EntryId
    type: str
    weight: float = DEFAULT_WEIGHT
    unknown: Json = field(default_factory=dict)

    @property
    def key(self) -> tuple[EntryId, str]:
        """An entry has at most one link with this key."""
        return self.target, self.type


@dataclass(frozen=True, slots=True)
class Source:
    path: str
    evidence: Json = field(default_factory=dict)
    """What the path held when the entry was written. Only `freshness` looks inside."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    id: EntryId
    topic: str
    title: str
    content: str
    created: datetime
    checked: datetime
    """When the text was written or last confirmed. Its lifetime runs from here."""
    trust: Trust = Trust.AGENT_INFERRED
    confidence: float = Trust.AGENT_INFERRED.confidence
    importance: float = DEFAULT_IMPORTANCE
    kind: str = DEFAULT_KIND
    tags: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    links: tuple[Link, ...] = ()
    phrasings: tuple[tuple[str, str], ...] = ()
    """The title and content of each duplicate that was merged into it."""
    pointer: Pointer | None = None
    """The decision record that it stands for."""
    imported: Imported | None = None
    lifetime: Lifetime | None = None
    private: bool = False
    """It is encrypted wherever it is kept."""
    attachments: tuple[Attachment, ...] = ()
    frontmatter: Mapping[str, str] = field(default_factory=dict)
    """Keys of the file that mean nothing to memviz, each with its lines of YAML as typed."""
    unknown: Json = field(default_factory=dict)
    """Fields that a later version of memviz wrote."""

    @property
    def text(self) -> tuple[str, str]:
        """What a person vouches for in confirming the entry."""
        return self.title, self.content

    @property
    def statement(self) -> str:
        return without_reference(self.content) if self.pointer else self.content

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(source.path for source in self.sources)

    @property
    def personal(self) -> bool:
        return self.private or bool(self.lifetime) or topic_family(self.topic) in PERSONAL_TOPICS

    @property
    def layer(self) -> Layer:
        return self.lifetime.layer if self.lifetime else Layer.PERSISTENT

    @property
    def is_preference(self) -> bool:
        return topic_family(self.topic) in PREFERENCE_TOPICS

    @property
    def gotcha_for(self) -> tuple[EntryId, ...]:
        return tuple(link.target for link in self.links if link.type == "gotcha_for")

    @property
    def is_gotcha(self) -> bool:
        named = topic_family(self.topic), self.kind.casefold()
        return any(name in ("gotcha", "gotchas") for name in named) or bool(self.gotcha_for)


def topic_family(topic: str) -> str:
    """`modules` for `modules/payments`."""
    return topic.partition("/")[0].casefold()


def within_topic(topic: str, scope: str) -> bool:
    """Whether `topic` is `scope` or lies below it. The scope `*` holds every topic."""
    scope = scope.strip().rstrip("*").strip("/").casefold()
    return not scope or f"{topic.casefold()}/".startswith(f"{scope}/")


def new_id(topic: str) -> EntryId:
    prefix = re.sub("[^a-z]", "", fold(topic))[:4] or "note"
    return EntryId(f"{prefix}-{secrets.token_hex(6)}")
