"""What is stored, what is trusted, and what is worked out again."""

import os
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memviz.actions.details import explanations
from memviz.actions.memory import Memory
from memviz.freshness import checking
from memviz.freshness.checking import check_afresh
from memviz.freshness.claims.search import find_anchors
from memviz.freshness.claims.wording import Wording
from memviz.freshness.explain import excerpts
from memviz.freshness.look import Look
from memviz.freshness.outline.formats import outline
from memviz.model.entry import Source
from memviz.model.revision import Action
from tests.repository import AGENT, files_below

CODE = "LIMIT = 5\n\n\ndef clip(n):\n    return min(n, LIMIT)\n"
ELSEWHERE = CODE + "OTHER = 1\n"
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "value", "lines", "../x", "9"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)


@pytest.fixture
def entry(repo):
    repo.commit({"clip.py": CODE})
    return repo.store("Limit", "`LIMIT` is 5.", sources=["clip.py"])


def evidence_of(repo, entry):
    return repo.get(entry).entry.sources[0].evidence


def rewrite(repo, entry, evidence, **fields):
    new = replace(repo.get(entry).entry, sources=(Source("clip.py", evidence),), **fields)
    repo.memory.store.write(AGENT, lambda batch: batch.put(new, Action.STORE))


def settle(repo):
    """Files that are only a moment old are never cached."""
    for path in (repo.root, *repo.root.glob("*.py")):
        os.utime(path, (1e9, 1e9))


@pytest.fixture
def checked(monkeypatch):
    paths = []

    def spy(look, wording, source):
        paths.append(source.path)
        return check_afresh(look, wording, source)

    monkeypatch.setattr(checking, "check_afresh", spy)
    return paths


@pytest.mark.parametrize("found", [None, {"version": 2, "anchors": []}, "nonsense"])
def test_older_or_newer_evidence_is_found_again_from_the_cited_version(repo, entry, found):
    rewrite(repo, entry, {**evidence_of(repo, entry), "found": found})
    repo.commit({"clip.py": ELSEWHERE})
    assert repo.get(entry).freshness == "drifted"
    repo.commit({"clip.py": CODE.replace("5", "6")})
    assert repo.get(entry).suggestion.content == "`LIMIT` is 6."


def test_digests_from_another_grammar_are_taken_again(repo):
    repo.commit({"clip.py": CODE})
    entry = repo.store("Clip", "`clip` caps a number.", sources=["clip.py"])
    evidence = evidence_of(repo, entry)
    anchors = [{**anchor, "digest": "0" * 16} for anchor in evidence["found"]["anchors"]]
    rewrite(repo, entry, {**evidence, "found": {**evidence["found"], "anchors": anchors}})
    repo.commit({"clip.py": ELSEWHERE})
    assert repo.get(entry).freshness == "drifted"


def test_anchors_that_were_found_for_other_words_are_not_believed(repo, entry):
    rewrite(repo, entry, evidence_of(repo, entry), content="`LIMIT` is 5. `clip` caps a number.")
    repo.commit({"clip.py": CODE.replace("min", "max")})
    assert repo.get(entry).freshness == "stale"


def test_anchors_serve_where_the_cited_version_is_lost(repo):
    repo.write({"clip.py": CODE})
    entry = repo.store("Limit", "`LIMIT` is 5.", sources=["clip.py"])
    repo.drop_index()
    repo.write({"clip.py": ELSEWHERE})
    assert repo.get(entry).freshness == "drifted"
    repo.write({"clip.py": CODE.replace("5", "6")})
    assert repo.get(entry).suggestion.content == "`LIMIT` is 6."


def test_evidence_of_any_shape_is_judged(repo, entry):
    sound, look = evidence_of(repo, entry), Look(repo.memory.reader)
    repo.commit({"clip.py": CODE.replace("5", "6")})
    anchor = sound["found"]["anchors"][0]

    def spoiled(fields, *more):
        return st.dictionaries(st.sampled_from([*fields, *more]), JSON, max_size=2)

    @given(spoiled(sound, "absent"), spoiled(sound["found"], "members"), spoiled(anchor, "detail"))
    def judge(outer, middle, inner):
        found = {**sound["found"], "anchors": [anchor | inner], **middle}
        source = Source("clip.py", {**sound, "found": found, **outer})
        findings = check_afresh(look, Wording("Limit", "`LIMIT` is 5."), source)
        assert findings
        assert all("clip.py" in finding.note for finding in findings)

    judge()


@given(st.lists(st.sampled_from([*"`()\n.:;=-5'", " ", "clip", "LIMIT", "n", "1e99", "clip.py"])))
def test_any_words_have_anchors_that_can_be_measured(pieces):
    anchors = find_anchors(Wording("T", "".join(pieces)), "clip.py", outline("clip.py", CODE))
    assert all(anchor.digest for anchor in anchors)


def test_a_file_that_becomes_ignored_is_no_longer_quoted(repo, entry):
    repo.git("rm", "-q", "--cached", "clip.py")
    repo.commit({".gitignore": "clip.py\n", "clip.py": "LIMIT = 'hunter2'\n"})
    served = repo.get(entry)
    shown = served, explanations(repo.memory, repo.view(), served)
    assert served.freshness == "stale"
    assert "hunter2" not in repr((shown, excerpts(repo.memory.reader, served.entry)))
    assert not any(b"hunter2" in data for data in files_below(repo.root / ".memory").values())


def test_a_value_that_the_entry_does_not_state_is_not_stored(repo):
    repo.commit({"clip.py": CODE.replace("5", "'hunter2'")})
    repo.store("Clip", "`clip` caps a number at `LIMIT`.", sources=["clip.py"])
    assert not any(b"hunter2" in data for data in files_below(repo.root / ".memory").values())


def test_a_folder_leaves_out_its_ignored_files(repo):
    repo.commit({".gitignore": "*.key\n", "conf/a.ini": "a = 1\n", "conf/b.key": "PIN = hunter2\n"})
    entry = repo.store("Pin", "`PIN` is set here.", sources=["conf"])
    repo.write({"conf/b.key": "PIN = other\n"})
    assert repo.get(entry).freshness == "fresh"
    assert "hunter2" not in repr(repo.revisions())


def test_after_a_commit_only_changed_sources_are_checked_again(repo, entry, checked):
    repo.commit({"b.py": CODE, "c.py": CODE})
    for name in "b.py", "c.py":
        repo.store(name, "`LIMIT` is 5.", sources=[name])
    repo.commit({"clip.py": CODE.replace("5", "6"), "b.py": ELSEWHERE})
    settle(repo)
    before = repo.get(entry)
    assert sorted(checked) == ["b.py", "clip.py"]

    checked.clear()
    repo.commit({"c.py": ELSEWHERE})
    assert repo.get(entry) == before
    assert checked == ["c.py"]


@pytest.mark.parametrize("damage", [b"", b"[1]", b'{"a": 1}', b"\xff"])
def test_a_damaged_cache_is_passed_over(repo, entry, damage):
    repo.commit({"clip.py": CODE.replace("5", "6")})
    settle(repo)
    note = repo.get(entry).note
    (cache,) = repo.memory.store.layout().local.glob("freshness-*")
    cache.write_bytes(damage)
    assert Memory(repo.root).view().find(entry).note == note


def test_a_source_that_never_existed_does_not_have_the_cache_written_at_each_start(repo, entry):
    repo.store("Gone", "It is planned.", sources=["planned.py"])
    settle(repo)
    repo.view()
    (cache,) = repo.memory.store.layout().local.glob("freshness-*")
    os.utime(cache, (1e9, 1e9))
    repo.view()
    assert cache.stat().st_mtime == 1e9
