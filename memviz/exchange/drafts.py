"""Notes as the entries that they call for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from memviz.exchange.note import Note, NoteFile
from memviz.model.entry import PERSONAL_TOPICS, Entry, EntryId, Link, Source, topic_family
from memviz.model.imported import Imported
from memviz.model.limits import MAX_LIST_ITEMS, MAX_TITLE_CHARACTERS
from memviz.model.secrets import redact
from memviz.model.text import short_hash, shorten

_OURS = {"imported": True}
"""Marks the links that came with the text, and that go with it."""


@dataclass(frozen=True, slots=True)
class Draft:
    file: NoteFile
    note: Note
    """Without its secrets."""
    redacted: bool

    @classmethod
    def of(cls, file: NoteFile, note: Note) -> "Draft":
        content = redact(note.content)
        title = shorten(redact(note.title), MAX_TITLE_CHARACTERS)
        # A title is often the start of the content, and may stop half way through a secret.
        if content != note.content and note.title.rstrip("…") not in content:
            shown = note.title.rstrip("…") in note.content
            title = shorten(content, len(note.title)) if shown else title
        clean = replace(
            note,
            title=title,
            content=content,
            section=redact(note.section),
            tags=tuple(dict.fromkeys(map(redact, note.tags))),
        )
        return cls(file, clean, content != note.content or redact(note.title) != note.title)

    @property
    def place(self) -> str:
        name = self.file.path or "The repository"
        return f"{name}:{self.note.lines[0]}" if self.note.lines else name

    @property
    def personal(self) -> bool:
        return topic_family(self.note.topic) in PERSONAL_TOPICS

    @property
    def saying(self) -> tuple[object, ...]:
        return short_hash((self.note.title, self.note.content)), self.note.applies_to

    def entry(self, entry_id: EntryId, links: Iterable[Link], now: datetime) -> Entry:
        note = self.note
        return Entry(
            id=entry_id,
            topic=note.topic,
            title=note.title,
            content=note.content,
            created=note.created or now,
            checked=now,
            trust=note.trust,
            confidence=note.trust.confidence if note.confidence is None else note.confidence,
            importance=note.importance,
            kind=note.kind,
            tags=note.tags,
            sources=tuple(map(Source, dict.fromkeys(note.sources))),
            links=tuple(links)[:MAX_LIST_ITEMS],
            imported=Imported(
                file=self.file.path,
                format=self.file.format,
                section=note.section,
                lines=note.lines,
                wording=short_hash((note.title, note.content)),
                applies_to=note.applies_to,
            ),
        )


class NewIds:
    """Teammates must make the same entry, wherever its words are: never change these ids."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._last: dict[str, str] = {}
        """Where each chain has got to, or many notes with one text would each walk all of it."""

    def take(self, draft: Draft) -> EntryId:
        first = f"imp-{short_hash(draft.note.content, draft.note.applies_to, draft.personal)}"
        entry = self._last.get(first, first)
        while entry in self._taken:
            entry = f"imp-{short_hash(entry)}"
        self._taken.add(entry)
        self._last[first] = entry
        return EntryId(entry)


class Names:
    """What relations may call an entry. Of several with one name, the nearest is meant."""

    def __init__(self, drafts: Mapping[EntryId, Draft], existing: Mapping[EntryId, Entry]) -> None:
        self._called: dict[tuple[str, ...], EntryId] = {}
        for entry, draft in drafts.items():
            for name in (*draft.note.names, entry):
                for key in _nearest_first(name.casefold(), draft.file.path):
                    self._called.setdefault(key, entry)
        self._existing = {
            name.casefold(): e.id for e in existing.values() for name in (e.title, e.id)
        }
        self._personal = {entry.id for entry in existing.values() if entry.personal}

    def links(self, entry: EntryId, draft: Draft) -> list[Link]:
        links = {}
        for relation in draft.note.relations:
            target = self._find(relation.target.casefold(), draft.file.path)
            if target and target != entry:
                link = Link(target, relation.type, relation.weight, _OURS)
                links[link.key] = link
        return list(links.values())

    def _find(self, name: str, beside: str) -> EntryId | None:
        for key in _nearest_first(name, beside):
            if key in self._called:
                return self._called[key]
        found = self._existing.get(name)
        return None if found in self._personal else found


def _nearest_first(name: str, file: str) -> tuple[tuple[str, ...], ...]:
    """A name in that file, in its folder, and anywhere."""
    folder = file.rpartition("/")[0]
    return (name, folder, file), (name, folder), (name,)
