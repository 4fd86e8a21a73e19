"""What becomes of an entry's sources when its text is written again."""

from collections.abc import Iterable
from dataclasses import replace

from memviz.freshness.checking import check_afresh
from memviz.freshness.claims.wording import Wording
from memviz.freshness.evidence import is_named
from memviz.freshness.following import followed
from memviz.freshness.look import Look
from memviz.freshness.reader import SourceReader
from memviz.model.entry import Entry, Source
from memviz.model.revision import ActorKind
from memviz.store.batch import Batch


def with_new_evidence(batch: Batch, entry: Entry, earlier: Entry) -> Entry:
    """From the entry's own words, following sources that have moved."""
    look = batch.look.for_entry(entry)
    old = {source.path: source for source in earlier.sources}
    paths = [
        path
        for source in entry.sources
        if not is_named(source)
        for path in followed(look, earlier, source)
    ]

    def settled(source: Source) -> Source:
        if entry.pointer and source.path == entry.pointer.path:
            # What its words would find in the record is too little for a pointer to rest on.
            source = Source(source.path, {k: v for k, v in source.evidence.items() if k != "found"})
        gone = not source.evidence or (is_named(source) and look.read(source.path).missing)
        # Imported words often name several paths that are gone, and a correction may miss one.
        missed = entry.imported and is_named(source) and entry.text != earlier.text
        if not gone or source.path not in old or (missed and source.evidence):
            return source
        # A person may say that an entry holds even though its source is gone. An agent may not.
        if batch.actor.kind != ActorKind.HUMAN:
            return old[source.path]
        return Source(source.path, {"absent": True} | ({"named": True} if is_named(source) else {}))

    cited = batch.cite(replace(entry, sources=tuple(map(Source, paths))))
    return replace(entry, sources=tuple(map(settled, cited)))


def added_to(batch: Batch, entry: Entry, earlier: Entry) -> Entry:
    """The old sentences stay, so whatever was stale about them still is."""
    look, wording = batch.look.for_entry(entry), Wording(*earlier.text)
    kept = {
        source.path: source
        for source in earlier.sources
        if source.path in entry.paths
        and any(f.freshness.disproved for f in check_afresh(look, wording, source))
    }
    others = tuple(source for source in entry.sources if source.path not in kept)
    renewed = with_new_evidence(batch, replace(entry, sources=others), earlier).sources
    sources = {source.path: source for source in renewed} | kept
    order = dict.fromkeys((*entry.paths, *sources))
    return replace(entry, sources=tuple(sources[path] for path in order if path in sources))


def missing_sources(reader: SourceReader, paths: Iterable[str]) -> list[str]:
    look = Look(reader)
    absences = {
        path: "matches no file" if look.is_group(path) else reading.absence
        for path in paths
        if (reading := reader.read(path)).hash is None
        and not (look.is_group(path) and look.members(path))
    }
    return [
        f"The source {path} {why}, so the entry is marked broken." for path, why in absences.items()
    ]
