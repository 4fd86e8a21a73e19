"""Finding the evidence for an entry as it is written."""

import os
import posixpath
from collections.abc import Iterable
from dataclasses import replace

from memviz.freshness.anchors import Aspect
from memviz.freshness.auditing import audit
from memviz.freshness.claims.places import named_paths, only_points_to, stated_places
from memviz.freshness.claims.values import statements
from memviz.freshness.claims.wording import Wording
from memviz.freshness.evidence import MAX_NAMED, Evidence, is_named, to_json
from memviz.freshness.gathering import evidence_for
from memviz.freshness.look import Look
from memviz.freshness.paths import locate, split_lines
from memviz.freshness.reader import FOLDER
from memviz.model.entry import Entry, Source
from memviz.model.limits import MAX_LIST_ITEMS, MAX_PATH_CHARACTERS


def cite(look: Look, entry: Entry) -> tuple[Source, ...]:
    """The entry's sources, then the paths that its text names, each with evidence as of now."""
    if entry.imported and (file := entry.imported.file):
        # Confirmed or corrected, its paths still start where they did in its file.
        return audit(look, [(entry, "" if os.path.isabs(file) else posixpath.dirname(file))])[0]
    wording = Wording(*entry.text)
    given = [*dict.fromkeys(source.path for source in entry.sources if not is_named(source))]
    cited = {path: evidence_for(look, wording, path) for path in given}
    covered = {split_lines(path)[0] for path in given}
    values = [
        statement.span
        for evidence in cited.values()
        for anchor in evidence.anchors or ()
        for statement in statements(wording.text, anchor.text)
    ]
    for path in _named(look, wording, covered)[: min(MAX_NAMED, MAX_LIST_ITEMS - len(given))]:
        cited[path] = replace(_named_evidence(look, wording, path, values), named=True)
    return tuple(Source(path, to_json(evidence)) for path, evidence in cited.items())


def _named(look: Look, wording: Wording, covered: set[str]) -> list[str]:
    """Only what git tracks or once did: a build's output is no source, nor is “and/or”."""
    places = named_paths(wording) if look.checkout.git_dir else []
    spoken = {p.text for path in covered for p in stated_places(wording, path)}
    texts = dict.fromkeys(
        posixpath.normpath(place.text)
        for place in places[: 10 * MAX_NAMED]
        if place.text not in spoken and len(place.text) <= MAX_PATH_CHARACTERS
    )
    inside = [
        t for t in texts if not t.startswith((".memory", "..")) and locate(look.checkout.root, t)
    ]
    found = {text: _among(text, look.tracked) for text in inside} if inside else {}
    if unknown := tuple(text for text, path in found.items() if not path):
        past = look.once_tracked(unknown)
        # A file that was untracked but kept is usually ignored now, and is nobody's source.
        found |= {text: _among(text, past) for text in unknown if look.read(text).missing}
    return [*dict.fromkeys(path for path in found.values() if path and path not in covered)]


def _among(text: str, files: Iterable[str]) -> str | None:
    """The file or folder that is meant. The end of a path will do if only one file has it."""
    folder, ending, endings = f"{text}/", f"/{text}", []
    for file in files:
        if file == text or file.startswith(folder):
            return text
        if file.endswith(ending):
            endings.append(file)
    return endings[0] if len(endings) == 1 else None


def _named_evidence(look: Look, wording: Wording, path: str, values: list[range]) -> Evidence:
    """A path inside a value that the entry states, such as a command, need only exist."""
    if look.read(path).missing:
        return _last_seen(look, path)
    if look.is_group(path):
        return Evidence(hash=FOLDER, commit=look.head, branch=look.checkout.branch())
    evidence = evidence_for(look, wording, path)
    vague = evidence.anchors is None or all(a.aspect is Aspect.FILE for a in evidence.anchors)
    places = stated_places(wording, path)
    quoted = all(any(place.span.start in value for value in values) for place in places)
    if quoted or (vague and only_points_to(wording, path)):
        return replace(evidence, anchors=(), words=wording.digest)
    return evidence


def _last_seen(look: Look, path: str) -> Evidence:
    """A path that is already gone is cited as it last was, so that it can be followed."""
    commits = [commit.id for commit in look.commits((path,), limit=2)]
    for commit in commits:
        if digest := look.hash_at(commit, path):
            return Evidence(hash=digest, commit=commit)
    return Evidence(hash=FOLDER)
