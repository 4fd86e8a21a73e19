"""Files: too large, or within their size and shaped to cost a parser dearly."""

import gzip
import json
import os
import tarfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from memviz.actions.memory import Memory
from memviz.actions.remotes import add_remote
from soak.limits.case import ENTRY, HUGE, MB, Case
from soak.place import commit, git

_NEARLY_1_MB = MB - 1000
_PACK = f"history/00/{'0' * 32}.jsonl"
_NODE = ".memory/nodes/odd.md"
_RECORD = "docs/adr/0001-odd.md"


def cases() -> Iterator[Case]:
    yield from _markdown()
    yield from _store_files()
    yield from _imports()
    yield from _backups()
    attach = ["attach", ENTRY]
    names = [f"{number}.txt" for number in range(300)]
    yield Case("attachment: 1.5 GB", "limit is 5 MB", [*attach, "a.bin"], _sparse("a.bin"))
    yield Case("attachment: a pipe", "ordinary", [*attach, "p"], lambda r: os.mkfifo(r / "p"))
    yield Case(
        "attachment: 300 of 5 MB",
        "limit is 20",
        [*attach, *names],
        lambda root: [_sparse(name, 5 * MB)(root) for name in names],
    )
    caption = [*attach, "README.md", "--caption", "c" * 100_000]
    yield Case("attachment: caption", "limit is 2000", caption)
    # A source has no limit: it is hashed a piece at a time.
    yield Case("source: 1.1 GB", "1 stale", ["validate"], _sparse("README.md", 1100 * MB))


def _markdown() -> Iterator[Case]:
    """An entry file, another tool's note, an import and a record all have frontmatter."""
    dry = ["import", "--dry-run", "odd.md"]
    levels = (f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 30))
    keys = "".join(f"k{number}: 1\n" for number in range(90_000))
    for name, cause, front in (
        ("YAML bomb", "alias", "l0: &l0 [x]\n" + "\n".join(levels)),
        ("nested lists", "nest|limit", "tags: " + "[" * _NEARLY_1_MB),
        ("nested blocks", "nested", "tags:\n" + "- " * (_NEARLY_1_MB // 2) + "x"),
        ("90,000 keys", "twice|limit", f"{keys}k89999: 2"),
        ("100,000 tags", "limit", f"tags: [{', '.join(map(str, range(100_000)))}]"),
    ):
        text = f"---\n{front}\n---\nText.\n"
        yield Case(f"entry file: {name}", cause, ["doctor"], _file(_NODE, text))
        yield Case(f"other tool's note: {name}", cause, ["doctor"], _file(".memory/odd.md", text))
        # An import passes over a value that it cannot use.
        yield Case(f"import: {name}", "limit|1 to add", dry, _file("odd.md", text))
        yield Case(f"record: {name}", "alias|32,000", ["sync", "--dry-run"], _file(_RECORD, text))
    for name, text in (
        ("content", "word " * (_NEARLY_1_MB // 5)),
        ("heading of spaces", f"# a{' ' * _NEARLY_1_MB}b\nText."),
        ("blank lines", "a" + "\n" * _NEARLY_1_MB + "b"),
        ("blank frontmatter", "---\na: b" + "\n" * _NEARLY_1_MB + "b"),
        ("brackets", "[" * _NEARLY_1_MB),
    ):
        cause = "limit|closing"
        yield Case(f"entry file: {name}", cause, ["doctor"], _file(_NODE, text))
        note = _file(".memory/odd.md", text)
        yield Case(f"other tool's note: {name}", "limit|notes 1", ["status"], note)
        yield Case(f"import: {name}", "limit", dry, _file("odd.md", text))
        yield Case(f"record: {name}", "1 to add", ["sync", "--dry-run"], _file(_RECORD, text))


def _store_files() -> Iterator[Case]:
    config, pack = ".memory/config.toml", f".memory/{_PACK}"
    for name, cause, prepare in (
        ("entry file: 1.5 GB", "limit of 1 MB", _sparse(_NODE)),
        ("entry file: a pipe", "ordinary", lambda root: os.mkfifo(root / _NODE)),
        ("other tool's note: 1.5 GB", "limit of 100 MB", _sparse(".memory/odd.md")),
        ("pack: 3 GB", "limit of 2048 MB", _sparse(pack, 3072 * MB)),
        ("pack: a line of 1.5 GB", "Line 1", _sparse(pack)),
        ("pack: nesting", "Line 1", _file(pack, "[" * MB)),
        ("pack: digits", "Line 1", _file(pack, "9" * MB)),
        ("pack: 10 million bad lines", "Line 1", _file(pack, "x\n", 10_000_000)),
        ("config: 1.5 GB", "limit of 1 MB", _sparse(config)),
        ("config: nesting", "config.toml", _file(config, "a = " + "[" * _NEARLY_1_MB)),
        ("config: dotted key", "config.toml", _file(config, "a." * 500_000 + "a = 1")),
        ("config: digits", "config.toml", _file(config, "budget_mb = " + "9" * _NEARLY_1_MB)),
        ("config: blank lines", "config.toml", _file(config, "\n" * _NEARLY_1_MB + "x")),
    ):
        yield Case(name, cause, ["doctor"], prepare)
    yield Case(
        "entry file: grown to 1.5 GB", "Kept the damaged file", ["recover"], _grow_entry_file
    )
    yield Case("record: 1.5 GB", "limit", ["sync"], _sparse(_RECORD))
    for name, cause, text, times in (
        ("101 MB", "limit of 100 MB", "x" * MB, 101),
        ("10 million bad lines", "Line 1", "x\n", 10_000_000),
    ):
        yield Case(f"remote pack: {name}", cause, ["sync"], partial(_remote, text, times))


def _imports() -> Iterator[Case]:
    entity = '{"type":"entity","name":"a","entityType":"b","observations":["c"]}\n'
    for name, cause, path, prepare in (
        ("Markdown of 1.5 GB", "limit of 100 MB", "odd.md", _sparse("odd.md")),
        ("Markdown of 99 MB", "limit of 10 MB", "odd.md", _file("odd.md", "word\n", 99 * MB // 5)),
        ("JSON lines of 1.5 GB", "limit", "a.jsonl", _sparse("a.jsonl", start=entity)),
        ("JSON of 1.5 GB", "limit", "a.json", _sparse("a.json", start="{")),
        ("nested JSON", "not valid JSON", "a.jsonl", _file("a.jsonl", entity + "[" * MB)),
        ("GraphML of 1.5 GB", "limit", "a.graphml", _sparse("a.graphml", start="<")),
    ):
        yield Case(f"import: {name}", cause, ["import", "--dry-run", path], prepare)
    yield Case("key file: 1.5 GB", "limit of 64 KB", ["key", "import", "key"], _sparse("key"))


def _backups() -> Iterator[Case]:
    for name, cause, member, size in (
        ("unpacks to 3 GB", "limit of 2,048 MB", _PACK, 3072 * MB),
        ("a pack of 1.5 GB of zeros", "damaged", _PACK, HUGE),
        ("settings of 1.5 GB", "damaged|limit", "config.toml", HUGE),
        ("a stranger of 1.5 GB", "which no backup does", "other", HUGE),
    ):
        prepare = partial(_backup, member, size)
        yield Case(f"backup: {name}", cause, ["recover", "--from", "backup.tar.gz"], prepare)


def _file(name: str, text: str, times: int = 1) -> Callable[[Path], None]:
    def write(root: Path) -> None:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text * times)

    return write


def _sparse(name: str, size: int = HUGE, start: str = "") -> Callable[[Path], None]:
    def write(root: Path) -> None:
        _file(name, start)(root)
        os.truncate(root / name, size)

    return write


def _grow_entry_file(root: Path) -> None:
    (path,) = root.glob(".memory/nodes/*.md")
    os.truncate(path, HUGE)


def _backup(name: str, size: int, root: Path) -> None:
    def header(name: str, size: int) -> bytes:
        member = tarfile.TarInfo(name)
        member.size = size
        return member.tobuf(tarfile.USTAR_FORMAT)

    fields = {"format": 1, "made": "2026-01-01T00:00:00Z", "folder": "", "roots": [], "entries": []}
    manifest = json.dumps(fields).encode().ljust(tarfile.BLOCKSIZE)
    start = header("memviz-backup.json", len(manifest)) + manifest + header(name, size)
    # Gzip streams add up, so one compressed megabyte serves for all.
    zeros = gzip.compress(bytes(MB))
    (root / "backup.tar.gz").write_bytes(gzip.compress(start) + zeros * (size // MB + 1))


def _remote(text: str, times: int, root: Path) -> None:
    work, remote = root.with_name("work"), root.with_name("remote.git")
    git(root.parent, "init", "-q", "--initial-branch", "memviz/memory", work)
    commit(work, {_PACK: text * times})
    git(root.parent, "clone", "-q", "--bare", work, remote)
    add_remote(Memory(root), "team", str(remote))
