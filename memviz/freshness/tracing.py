"""Following files and symbols through history: where they went, and in which commit."""

import posixpath
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta

from memviz.freshness.anchors import Anchor
from memviz.freshness.evidence import Evidence
from memviz.freshness.look import Look
from memviz.freshness.outline.document import Document, Sort
from memviz.git.queries import Commit

_MOST_HOPS = 5
_MOST_CANDIDATES = 30
_MOST_COMMITS = 1000
_ONE_REFACTORING = timedelta(days=30)
_KINDRED = (".js .jsx .mjs .cjs .ts .tsx .mts", ".c .h .cc .cpp .hpp", ".java .kt")


def moved_file(look: Look, path: str, evidence: Evidence) -> str | None:
    """Where a file that is gone has moved to."""
    look.depend_on_git()
    look.depend_on(posixpath.dirname(path) or ".")
    guesses = _new_names(look, path, evidence)
    return next((guess for guess in guesses if guess and look.read(guess).hash), None)


def _new_names(look: Look, path: str, evidence: Evidence) -> Iterator[str | None]:
    if evidence.commit:
        yield look.renames(evidence.commit).get(path)
    # Renamed and later rewritten, a file is recognised only one commit at a time.
    step: str | None = path
    for _ in range(_MOST_HOPS):
        if step and (commit := look.removal(step)):
            yield (step := look.renamed_by(commit.id).get(step))
    # Git sees no rename that is not staged, nor one of a file that changed much.
    new = _new_files(look, evidence)
    namesakes = [p for p in new if posixpath.basename(p) == posixpath.basename(path)]
    alike = [p for p in new if p.endswith(posixpath.splitext(path)[1])][:2000]
    yield next((p for p in namesakes + alike if look.reader.read(p).hash == evidence.hash), None)
    if has_history(look, evidence):
        yield namesakes[0] if len(namesakes) == 1 else _heir(look, path, evidence, alike)


def _heir(look: Look, path: str, evidence: Evidence, new: list[str]) -> str | None:
    """The only new file that defines most of what one that is gone did."""

    def names(document: Document | None) -> set[tuple[str, ...]]:
        found = document.definitions if document else ()
        return {d.path for d in found if not d.local and d.sort is not Sort.SETTING}

    old = names(look.cited_document(path, evidence)) if new else set()
    near = _nearest(path, new) if len(old) > 1 else []
    heirs = [file for file in near if 3 * len(old & names(look.document(file))) > 2 * len(old)]
    return heirs[0] if len(heirs) == 1 else None


def _nearest(path: str, files: Iterable[str]) -> list[str]:
    ranked = sorted(files, key=lambda file: (-len(posixpath.commonprefix([file, path])), file))
    return ranked[:_MOST_CANDIDATES]


def has_history(look: Look, evidence: Evidence) -> bool:
    """Whether this repository has the cited commit. A shallow clone seldom does."""
    return evidence.commit is not None and look.contains(evidence.commit) is not None


def _new_files(look: Look, evidence: Evidence) -> list[str]:
    changes = look.changed_since(evidence.commit) if evidence.commit else None
    return sorted(p for p in look.files if changes is None or changes.get(p) == "A")


def moved_folder(look: Look, folder: str, evidence: Evidence) -> str | None:
    """Where most of the files of a folder that is gone have moved to."""
    look.depend_on_git()
    renames = look.renames(evidence.commit) if evidence.commit else {}
    home = _new_home(look, folder, renames) if renames else None
    if home and look.read(home).hash:
        return home
    # Moved again or rewritten since, a folder is recognised only one commit at a time.
    for _ in range(_MOST_HOPS):
        commit = look.removal(folder) if folder else None
        step = _new_home(look, folder, look.renamed_by(commit.id)) if commit else None
        if not step or look.read(step).hash:
            return step
        folder = step
    return None


def _new_home(look: Look, folder: str, renames: dict[str, str]) -> str | None:
    moves = {
        old[len(folder) :]: new for old, new in renames.items() if old.startswith(f"{folder}/")
    }
    homes = Counter(new.removesuffix(rest) for rest, new in moves.items() if new.endswith(rest))
    earlier = [home for old, home in _namesake_moves(look, folder) if old not in renames]
    homes.update(earlier)
    total = len(moves) + len(earlier)
    return next((home for home, files in homes.most_common(1) if 2 * files > total), None)


def _namesake_moves(look: Look, folder: str) -> Iterator[tuple[str, str]]:
    """A folder is often emptied over several commits, into another of the same name."""
    name = posixpath.basename(folder)
    commits = look.commits((folder,), limit=_MOST_HOPS) if folder else []
    for commit in commits:
        if commits[0].time - commit.time > _ONE_REFACTORING:
            return
        for old, new in look.renamed_by(commit.id).items():
            above, found, _ = f"/{new}".rpartition(f"/{name}/")
            home = f"{above}/{name}"[1:]
            if found and old.startswith(f"{folder}/") and look.read(home).hash:
                yield old, home


def new_homes(look: Look, path: str, evidence: Evidence, anchor: Anchor) -> Iterator[str]:
    """Files that define a symbol now and did not before. An old namesake vouches for nothing."""
    look.depend_on_git()
    look.depend_on(posixpath.dirname(path) or ".")
    word = anchor.symbol[-1].strip("#?!")
    changes = look.changed_since(evidence.commit) if evidence.commit else None
    suffix = posixpath.splitext(path)[1]
    suffixes = next((kin.split() for kin in _KINDRED if suffix in kin.split()), [suffix])
    files: Iterable[str]
    if changes is not None:
        files = look.saying(word, [file for file in changes if file.endswith(tuple(suffixes))])
    else:
        files = look.files_with(word) if look.checkout.git_dir else look.files
    others = (file for file in files if file != path and posixpath.splitext(file)[1] in suffixes)
    for file in _nearest(path, others):
        if _defines(look.document(file), anchor):
            before = look.document_at(evidence.commit, file) if evidence.commit else None
            if not _defines(before, anchor):
                yield file


def _defines(document: Document | None, anchor: Anchor) -> bool:
    # The same key in another manifest is another setting.
    found = document.at(anchor.symbol) if document else []
    return any(definition.sort is not Sort.SETTING for definition in found)


def commits_since(look: Look, paths: tuple[str, ...], evidence: Evidence) -> list[Commit]:
    """Newest first. All of them, if this repository does not have the cited commit."""
    since = evidence.commit if has_history(look, evidence) else None
    return look.commits(paths, since=since, limit=_MOST_COMMITS)


def first_commit(
    look: Look, paths: tuple[str, ...], evidence: Evidence, as_now: Callable[[str], bool]
) -> Commit | None:
    """The commit since which something has been as it is now. None if that is not committed."""
    commits = commits_since(look, paths, evidence)[::-1]
    if not commits or not as_now(commits[-1].id):
        look.depend_on_git()
        return None
    return commits[bisect_left(commits, True, key=lambda commit: as_now(commit.id))]


def other_branch(look: Look, path: str, evidence: Evidence) -> str | None:
    """The branch that an entry was written on, if this checkout lacks what was cited there."""
    if not evidence.commit or not look.head:
        return None
    merged = look.contains(evidence.commit)
    if evidence.branch in (None, look.checkout.branch()) and (
        merged is not False or evidence.branch
    ):
        return None
    look.depend_on_git()
    # A shallow clone lacks the older commits of its own branch too.
    if not merged and look.checkout.boundaries():
        return None
    if merged:
        # What was cited may have been committed to the branch only afterwards.
        was_committed = look.hash_at(evidence.commit, path) == evidence.hash
        if was_committed or look.contains(f"refs/heads/{evidence.branch}") is not False:
            return None
    # A squash or a rebase brings the content without the commit.
    if any(look.hash_at(commit.id, path) == evidence.hash for commit in look.commits((path,))):
        return None
    return evidence.branch or evidence.commit[:7]
