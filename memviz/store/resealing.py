"""An entry's history over again under a new id, private or ordinary.

The old id is then purged, which is what keeps a sync, an import or a backup from bringing it back.
"""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import Any

from memviz.model.attached import attached_digest
from memviz.model.conflict import open_conflicts
from memviz.model.entry import EntryId
from memviz.model.entry_json import entry_to_json
from memviz.model.history import History
from memviz.model.imported import WITHHELD
from memviz.model.revision import ActorKind, Kind, Revision, RevisionId
from memviz.store.batch import PLAUSIBLE_LAMPORT, Batch


def copy_history(
    batch: Batch, whole: Iterable[Revision], new: EntryId, own_keys: Set[str], *, private: bool
) -> None:
    """`whole` has the bytes of attachments. All is signed anew, by this device."""
    old = History(_unhooked(r) for r in whole if r.kind in list(Kind) and r.kind != Kind.PURGE)
    current = batch.records[old.revisions[0].entry_id].entry
    kept_home = private or replace(current, private=False).personal
    shared = [r.entry for r in old.revisions if r.entry and not _is_personal(r)]
    ids: dict[RevisionId, RevisionId] = {}
    copies: list[Revision] = []

    def copy(revision: Revision, **changes: object) -> None:
        body = _body(revision, ids, own_keys, private=private) | {"entry": new, **changes}
        if digest := attached_digest(revision):
            personal = all(one.digest != digest for e in shared for one in e.attachments)
        else:
            about = revision.entry or old.state(revision.parents).entry or current
            personal = replace(about, private=False).personal
        copies.append(batch.sign_copy(body, sealed=private, personal=kept_home or personal))
        ids[revision.id] = copies[-1].id

    # New ids would break ties in logical time another way, and with that change who won a merge.
    ticks, tick = {}, 0
    for revision in old.revisions:
        tick = ticks[revision.id] = max(tick + 1, min(revision.lamport, PLAUSIBLE_LAMPORT))
    versions = [r for r in old.revisions if r.kind != Kind.VERDICT]
    for revision in versions:
        if revision.kind != Kind.VOTE or revision.key in own_keys:
            copy(revision, lamport=ticks[revision.id])

    # A conflict is named after its entry's id, and what was settled must stay so.
    before, after = (_conflicts(History(revisions)) for revisions in (versions, copies))
    renamed = dict(zip(before, after, strict=False))
    for verdict in (r for r in old.revisions if r.kind == Kind.VERDICT):
        if verdict.key in own_keys:
            conflict = str(verdict.fields.get("conflict"))
            copy(verdict, lamport=ticks[verdict.id], conflict=renamed.get(conflict, conflict))


def _body(
    revision: Revision, ids: Mapping[RevisionId, RevisionId], own_keys: Set[str], *, private: bool
) -> dict[str, Any]:
    body = {k: v for k, v in revision.fields.items() if k not in ("id", "sig", "key", "names")}
    for name in body.keys() & {"parents", "restores"}:
        body[name] = sorted(ids[one] for one in body[name] if one in ids)
    if "retracts" in body:
        body["retracts"] = ids.get(RevisionId(str(body["retracts"])), "")
    if revision.entry:
        body["data"] = entry_to_json(replace(revision.entry, private=private))
    if revision.actor.kind == ActorKind.HUMAN and revision.key not in own_keys:
        # Our signature must not turn somebody else's word into our own.
        body["actor"] = {"kind": ActorKind.OBSERVED.value, "name": revision.actor.name}
    return body


def _unhooked(revision: Revision) -> Revision:
    """It stops following its file, or taking the words out of that would delete it."""
    if not ((entry := revision.entry) and entry.imported):
        return revision
    unknown = {**entry.unknown, WITHHELD: entry.imported.wording}
    return replace(revision, entry=replace(entry, imported=None, unknown=unknown))


def _is_personal(revision: Revision) -> bool:
    return bool(revision.entry and replace(revision.entry, private=False).personal)


def _conflicts(history: History) -> list[str]:
    entry = history.state(history.heads).entry
    return [conflict.id for conflict in open_conflicts(history, entry)] if entry else []
