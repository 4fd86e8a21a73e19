"""One JSON file of signed revisions."""

import json
from collections.abc import Callable, Iterable, Sequence, Set
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from memviz.disk import decode, read_plain
from memviz.exchange.exporting.rows import doubts
from memviz.exchange.note import Skipped
from memviz.model.attached import attached_digest
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.history import History
from memviz.model.progress import Progress, silent, tracked
from memviz.model.revision import ActorKind, Kind, Revision, RevisionId
from memviz.model.secrets import find_secret
from memviz.model.signing import public_name, sign, verify
from memviz.recall.served import Served
from memviz.store.secrets import secret_in_revision

VERSION = 1
STANDS_FOR = "stands_for"
"""In a copy that `shareable` made: the revision that it replaces."""


def write_portable(entries: Sequence[Served], revisions: Iterable[Revision]) -> bytes:
    """An item a line, so that two exports can be compared. `entries` is only a list of contents."""

    def lines(items: Iterable[object]) -> str:
        return ",\n".join(json.dumps(item, ensure_ascii=False, sort_keys=True) for item in items)

    contents = (
        {"id": s.id, "topic": s.entry.topic, "title": s.entry.title, "doubts": doubts(s)}
        for s in entries
    )
    return (
        f'{{"format": "memviz-portable", "version": {VERSION},\n'
        f'"entries": [\n{lines(contents)}\n],\n'
        f'"revisions": [\n{lines(revision.fields for revision in revisions)}\n]}}\n'
    ).encode()


def read_portable(path: Path, progress: Progress = silent) -> tuple[list[Revision], list[Skipped]]:
    """The revisions that verify, and why the others do not."""
    try:
        document = json.loads(decode(read_plain(path.resolve())))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"It is not valid JSON ({error}). Export it again.") from error
    if not isinstance(document, dict) or not isinstance(document.get("revisions"), list):
        raise Refusal("It has no list of revisions. Export it again.")
    if document.get("version") != VERSION:
        raise Refusal("It was written by a later memviz. Upgrade this one to read it.")
    revisions, skipped = [], []
    for number, fields in enumerate(tracked(document["revisions"], "Verifying", progress), 1):
        try:
            revisions.append(verify(fields))
        except (ValueError, OverflowError, RecursionError) as error:
            skipped.append(Skipped(str(path), f"Revision {number} was rejected: {error}."))
    return revisions, skipped


def secret_in(revision: Revision) -> str | None:
    names = f"{revision.entry_id}\n\0\n{revision.actor.name}"
    return secret_in_revision(revision) or find_secret(names)


def shareable(
    history: History, private: Set[EntryId] | None, key: Callable[[], Ed25519PrivateKey]
) -> list[Revision]:
    """The history without secrets and, unless `private` is None, without anything personal.

    A signed revision cannot be edited. So one that links to a `private` entry, or would be cut
    off from its past by what is left out, is replaced by a copy that this device signs.
    """
    kept = []
    instead: dict[RevisionId, set[RevisionId]] = {}
    for revision in (r for r in history.revisions if r.kind != Kind.ATTACHMENT):
        entry = revision.entry
        bridges = {other for parent in revision.parents for other in instead.get(parent, ())}
        about = entry or history.state(revision.parents).entry
        personal = private is not None and about and about.personal
        linked = private and entry and any(link.target in private for link in entry.links)
        if personal or revision.kind == Kind.PURGE or secret_in(revision):
            instead[revision.id] = bridges | (set(revision.parents) - instead.keys())
        elif not (bridges or linked):
            kept.append(revision)
        elif revision.can_be_head:
            restores = {other for one in revision.restores for other in instead.get(one, ())}
            kept.append(_stand_in(revision, bridges, restores, private or set(), key()))
            instead[revision.id] = {kept[-1].id}
    listed = {one.digest for r in kept if r.entry for one in r.entry.attachments}
    carriers = {attached_digest(r): r for r in history.revisions}
    return kept + [r for digest, r in carriers.items() if digest in listed and not secret_in(r)]


def _stand_in(
    revision: Revision,
    parents: Set[RevisionId],
    restores: Set[RevisionId],
    private: Set[EntryId],
    key: Ed25519PrivateKey,
) -> Revision:
    """The same each time, so that a later export continues an earlier one."""
    body = {name: value for name, value in revision.fields.items() if name not in ("id", "sig")}
    body |= {"parents": sorted({*revision.parents, *parents}), STANDS_FOR: revision.id}
    if restores:
        body["restores"] = sorted({*revision.restores, *restores})
    if revision.entry:
        links = [link for link in body["data"]["links"] if link["target"] not in private]
        body["data"] = {**body["data"], "links": links}
    if revision.actor.kind == ActorKind.HUMAN and revision.key != public_name(key):
        # Our signature must not turn somebody else's word into our own.
        body["actor"] = {"kind": ActorKind.OBSERVED.value, "name": revision.actor.name}
    return sign(body, key)
