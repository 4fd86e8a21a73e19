"""Finding the evidence for imported entries, whose words are older than the checkout."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from memviz.freshness.anchors import Anchor, Aspect
from memviz.freshness.claims.places import Place, named_paths, presents_as_current
from memviz.freshness.claims.wording import Wording
from memviz.freshness.evidence import MAX_NAMED, Evidence, is_named, to_json
from memviz.freshness.gathering import evidence_for
from memviz.freshness.look import Look
from memviz.freshness.paths import is_glob, selects, split_lines
from memviz.freshness.reader import FOLDER
from memviz.freshness.resolving import Resolver
from memviz.git import queries
from memviz.model.entry import Entry, Source
from memviz.model.limits import MAX_LIST_ITEMS, MAX_PATH_CHARACTERS
from memviz.model.progress import Progress, silent, tracked

_MOST_PLACES = 500
_QUALIFIER = re.compile(r".*[.:#]")
_PROSE = (Aspect.BODY, Aspect.LINES, Aspect.FILE)


@dataclass(frozen=True, slots=True)
class _Named:
    here: list[str]
    gone: dict[str, set[str]]
    """Each with the paths of which none may be ignored, if it is to count as gone."""


def audit(
    look: Look, entries: Sequence[tuple[Entry, str]], progress: Progress = silent
) -> list[tuple[Source, ...]]:
    """The sources of each entry, which comes with the folder of the file that it was read from."""
    auditor = _Auditor(look)
    wordings = [Wording(*entry.text) for entry, _ in entries]
    folders = tracked([folder for _, folder in entries], "Finding what the entries name", progress)
    named = [auditor.named(w, folder) for w, folder in zip(wordings, folders, strict=True)]
    asked = {path for one in named for paths in one.gone.values() for path in paths}
    # Git refuses the whole question if one path leads through a symlink.
    ignored = queries.ignored(
        look.checkout, [p for p in asked if look.real_path(p) == p.strip("/")]
    )
    # File by file, since a look keeps only so many of them parsed.
    order = sorted(range(len(entries)), key=lambda at: (*entries[at][0].paths, *named[at].here))
    found = {
        at: auditor.sources(entries[at][0], wordings[at], named[at], ignored)
        for at in tracked(order, "Checking what the entries name", progress)
    }
    return [found[at] for at in range(len(entries))]


class _Auditor:
    def __init__(self, look: Look) -> None:
        self._look = look
        self._resolver = Resolver(look)
        self._branch = look.checkout.branch() if look.head else None

    def named(self, wording: Wording, home: str) -> _Named:
        look, resolver, found = self._look, self._resolver, _Named([], {})
        places = _places(wording)
        labels = (t.text for t in wording.terms if t.code or t.span.start not in wording.body)
        named = resolver.folders(dict.fromkeys((*(p.text for p in places), *labels)), home)
        # A path that exists as written wins over a namesake in a folder that the text also names.
        folders = [*dict.fromkeys((*resolver.folders((), home), *named))]
        for place in places:
            path = resolver.resolve(place.text, folders)
            if not path or path.startswith(".memory") or len(path) > MAX_PATH_CHARACTERS:
                continue
            if path in resolver.present:
                found.here.extend([path] if look.read(path).hash else [])
            elif look.read(path).missing and presents_as_current(wording, place):
                end = "/" if resolver.past.is_folder(path) else ""
                as_written = posixpath.normpath(posixpath.join(home, place.text))
                found.gone[path] = {path + end, as_written + end}
        return found

    def sources(
        self, entry: Entry, wording: Wording, named: _Named, ignored: set[str]
    ) -> tuple[Source, ...]:
        given = dict.fromkeys(source.path for source in entry.sources if not is_named(source))
        cited = {path: self._declared(wording, path) for path in given}
        covered = {split_lines(path)[0] for path in given}
        gone = [path for path, spellings in named.gone.items() if not spellings & ignored]
        paths = [path for path in dict.fromkeys((*gone, *named.here)) if path not in covered]
        for path in paths[: min(MAX_NAMED, MAX_LIST_ITEMS - len(given))]:
            evidence = self._gone(wording, path) if path in gone else self._here(wording, path)
            cited[path] = replace(evidence, named=True)
        return tuple(Source(path, to_json(evidence)) for path, evidence in cited.items())

    def _declared(self, wording: Wording, source: str) -> Evidence:
        look, path = self._look, split_lines(source)[0]
        if is_glob(source) and look.is_group(source) and look.real_path(source):
            # A rule's glob says where it applies, and nothing of what those files hold.
            matches = any(selects(source, file) for file in look.files)
            return Evidence(hash=FOLDER) if matches else Evidence(absent=True)
        if look.read(path).missing and path in self._resolver.past:
            return self._gone(wording, path)
        return evidence_for(look, wording, source)

    def _here(self, wording: Wording, path: str) -> Evidence:
        found = Evidence(hash=self._look.read(path).hash)
        if found.hash != FOLDER:
            if _may_state_facts(wording, self._look.reader.content(path) or b""):
                found = evidence_for(self._look, wording, path)
            anchors = tuple(filter(_is_stated, found.anchors or ()))
            found = replace(found, anchors=anchors, words=wording.digest)
        return replace(found, commit=self._look.head, branch=self._branch)

    def _gone(self, wording: Wording, path: str) -> Evidence:
        """Cited as it last was, so that judging finds what became of it."""
        commit = self._resolver.last_commit(path)
        is_folder = self._resolver.past.is_folder(path)
        digest = None if is_folder else self._look.hash_at(commit, path)
        if not digest:
            # Git has no content for a submodule, nor for an old file of a partial clone.
            return Evidence(hash=FOLDER, commit=commit)
        return Evidence(hash=digest, commit=commit, anchors=(), words=wording.digest)


def _places(wording: Wording) -> list[Place]:
    """A title may repeat the start of a sentence, without the words that excuse its path."""
    places = named_paths(wording)[:_MOST_PLACES]
    return [p for p in places if p.span.start in wording.body or p.text not in wording.content]


def _may_state_facts(wording: Wording, data: bytes) -> bool:
    """Parsing a file is the costly part, and is useless unless a name or number is in both."""
    paths = {offset for place in named_paths(wording) for offset in place.span}
    terms = (t for t in wording.terms_in(wording.body) if t.span.start not in paths)
    names = (_QUALIFIER.sub("", t.text) for t in terms if t.code or t.text[0].isdigit())
    return any(name.encode(errors="replace") in data for name in names)


def _is_stated(anchor: Anchor) -> bool:
    return bool(anchor.text) if anchor.aspect.is_value else anchor.aspect not in _PROSE
