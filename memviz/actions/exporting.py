"""Exporting, in two steps: a plan that can be shown, and writing it."""

from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from memviz.actions.memory import Memory, View
from memviz.actions.portable import read_histories
from memviz.disk import describe, read_plain
from memviz.exchange.exporting.folder import write_folder
from memviz.exchange.exporting.formats import Format
from memviz.exchange.exporting.networks import write_dot, write_graphml
from memviz.exchange.exporting.portable import shareable, write_portable
from memviz.exchange.exporting.prose import write_compressed, write_markdown
from memviz.exchange.exporting.rules import Instructions, is_rule
from memviz.exchange.exporting.saving import in_the_way, save_file, save_folder
from memviz.exchange.exporting.table import write_csv
from memviz.model.diff import Hunk, diff
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.limits import MAX_FILE_BYTES
from memviz.model.progress import Progress, silent, tracked
from memviz.model.revision import Revision
from memviz.model.text import fold
from memviz.recall.served import Served
from memviz.store.secrets import SecretFound, screen_entry

_WRITERS = {
    Format.MARKDOWN: write_markdown,
    Format.COMPRESSED: write_compressed,
    Format.CSV: write_csv,
    Format.GRAPHML: write_graphml,
    Format.DOT: write_dot,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Export:
    format: Format
    path: Path
    """With symbolic links followed."""
    entries: Sequence[Served]
    """By topic and title, each with only the links that stay within the export."""
    left_out: Mapping[str, int]
    """How many, by the reason in a few words."""
    obstacle: str | None
    """What would be replaced, where that takes `force`."""
    data: bytes = b""
    """For a picture, the caller puts this in."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """For a folder."""
    before: bytes = b""
    """For `rules`, the file that `data` was made from."""
    changes: tuple[Hunk, ...] = ()

    @property
    def omissions(self) -> str:
        reasons = ", ".join(f"{number:,} {why}" for why, number in self.left_out.items())
        return reasons and f"Left out: {reasons}."


def plan_export(
    memory: Memory,
    view: View,
    format: Format,
    path: Path,
    *,
    personal: bool = False,
    only: Set[EntryId] | None = None,
    progress: Progress = silent,
) -> Export:
    """Writes nothing. `only` is what passed a filter."""
    try:
        path = (memory.root / path.expanduser()).resolve()
        store = memory.store.layout().memory.resolve()
        if path.is_relative_to(store):
            raise Refusal(f"{path} is where the memory itself is kept. Choose another place.")
        obstacle = in_the_way(path, format)
    except (OSError, RuntimeError, ValueError) as error:
        cause = describe(error) if isinstance(error, OSError) else f"{path}: {error}"
        raise Refusal(f"Cannot use {cause}. Choose another place.") from error

    entries = view.here if format is Format.RULES else view.entries
    chosen, left_out = _choose(entries.values(), format, personal, only)
    export = Export(format=format, path=path, entries=chosen, left_out=left_out, obstacle=obstacle)
    if format is Format.RULES:
        return _as_rules(export)
    _check_not_empty(export)
    if format is Format.PORTABLE:
        trash = _choose(view.trash.values(), format, personal, only)[0]
        known = {**view.trash, **view.entries, **view.proposed}.values()
        private = None if personal else {served.id for served in known if served.entry.personal}
        return _as_portable(memory, export, trash, private, progress)
    if format is Format.GRAPH:
        return replace(export, files=write_folder(chosen))
    return export if format.is_picture else replace(export, data=_WRITERS[format](chosen))


def write_export(export: Export, *, force: bool = False) -> None:
    path = export.path
    try:
        if not force and (obstacle := in_the_way(path, export.format)):
            raise Refusal(f"{obstacle} Choose another name, or add --force to replace it.")
        if export.format is Format.GRAPH:
            save_folder(path, export.files)
        elif export.format is Format.RULES and _present(path) != export.before:
            raise Refusal(f"{path} has just changed, so it was left alone. Export again.")
        elif export.data != export.before:
            save_file(path, export.data)
    except OSError as error:
        raise Refusal(f"Cannot write {describe(error)}. Choose another place.") from error


def _choose(
    entries: Collection[Served], format: Format, personal: bool, only: Set[EntryId] | None
) -> tuple[list[Served], dict[str, int]]:
    def objection(served: Served) -> str | None:
        if only is not None and served.id not in only:
            return "outside the filter"
        if served.entry.private:
            return "private"
        if served.entry.personal and not personal:
            return "personal"
        if format is Format.RULES and not is_rule(served):
            return "in doubt" if served.confirmed else "unconfirmed"
        try:
            screen_entry(served.entry)
        except SecretFound:
            return "with a secret"
        return None

    chosen, left_out = {}, dict[str, int]()
    for served in (served for served in entries if not served.entry.lifetime):
        if why := objection(served):
            left_out[why] = left_out.get(why, 0) + 1
        else:
            chosen[served.id] = served

    def trimmed(served: Served) -> Served:
        entry = served.entry
        entry = replace(entry, links=tuple(ln for ln in entry.links if ln.target in chosen))
        return replace(served, record=replace(served.record, entry=entry))

    ordered = sorted(chosen.values(), key=lambda s: (s.entry.topic, fold(s.entry.title), s.id))
    return list(map(trimmed, ordered)), left_out


def _check_not_empty(export: Export) -> None:
    if not export.entries:
        raise Refusal(f"There is nothing to export. {export.omissions or 'Add an entry first.'}")


def _present(path: Path) -> bytes:
    return read_plain(path) if path.exists() else b""


def _as_rules(export: Export) -> Export:
    try:
        file = Instructions(before := _present(export.path))
    except Refusal as refusal:
        raise Refusal(f"{export.path} was left alone. {refusal}") from refusal
    rules = [served for served in export.entries if not file.says(served)]
    if repeated := len(export.entries) - len(rules):
        left_out = {**export.left_out, "already in the file": repeated}
        export = replace(export, entries=rules, left_out=left_out)
    # Rules that no longer hold must go, even when none is left.
    if not file.has_block:
        _check_not_empty(export)
    data = file.with_rules(rules)
    changes = diff(file.text, Instructions(data).text)
    return replace(export, data=data, before=before, changes=changes)


def _as_portable(
    memory: Memory,
    export: Export,
    trash: Sequence[Served],
    private: Set[EntryId] | None,
    progress: Progress,
) -> Export:
    histories = read_histories(memory, [served.id for served in (*export.entries, *trash)])
    key = cache(memory.identity.signing_key)
    revisions: list[Revision] = []
    for history in tracked(histories.values(), "Gathering history", progress):
        revisions += shareable(history, private, key)
    data = write_portable(export.entries, revisions)
    if len(data) > MAX_FILE_BYTES:
        raise Refusal(
            f"The export would be over {MAX_FILE_BYTES // 2**20} MB, which is more than memviz "
            "reads. Export it in parts, with a filter."
        )
    return replace(export, data=data)
