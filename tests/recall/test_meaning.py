import json
import os
import sqlite3
import sys
import threading
from contextlib import closing
from pathlib import Path
from statistics import fmean

import pytest

from memviz.actions.context import context_for
from memviz.actions.memory import Memory
from memviz.actions.purge import purge_entries
from memviz.actions.settings import get_setting, set_setting, set_settings
from memviz.model.errors import Refusal
from memviz.model.progress import Cancelled
from memviz.recall import encoder, vectors
from memviz.recall.search import SearchIndex
from memviz.review.detector import Detector
from memviz.review.neighbours import GistIndex
from tests.models import serving, switch_on, write_model
from tests.recall.samples import entry


@pytest.fixture
def model(repo, tmp_path):
    switch_on(repo, tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def embedded(monkeypatch):
    texts, encode = [], encoder.Encoder.encode
    monkeypatch.setattr(encoder.Encoder, "encode", lambda e, t: texts.append(t) or encode(e, t))
    return texts


def recalled(repo, task):
    memory = Memory(repo.root)
    return [one.served.entry.title for one in context_for(memory, memory.view(), task).entries]


def fill(repo):
    repo.store("Fleet", "Every automobile has a plate.")
    repo.store("Rota", "One physician is on call.")


def local(repo):
    return repo.memory.store.layout().local


def rows(folder):
    with closing(sqlite3.connect(folder / "vectors.sqlite")) as db:
        return dict(db.execute("SELECT entry, vector FROM vectors"))


def finish_background():
    for thread in threading.enumerate():
        if thread.name == "memviz-vectors":
            thread.join()


def test_a_task_finds_its_entry_in_other_words_only_while_it_is_on(repo, model):
    fill(repo)
    assert recalled(repo, "Wash the car") == ["Fleet"]
    assert recalled(repo, "Will it rain") == []
    set_setting(repo.memory, "semantic", "false")
    assert recalled(repo, "Wash the car") == []
    assert not (local(repo) / "vectors.sqlite").exists()


def test_a_shared_name_is_found_whatever_the_model_makes_of_it(repo, model):
    fill(repo)
    repo.store("Limit", "Raise max_wheels with care.")
    assert set(recalled(repo, "The car ignores max_wheels")) == {"Fleet", "Limit"}


def test_related_entries_come_by_meaning(repo, model):
    fill(repo)
    close = repo.memory.closest(repo.view(), entry("draft", "Park the car."))
    assert [served.entry.title for served in close] == ["Fleet"]


def test_vectors_bring_candidates_and_the_rules_judge_them(model, monkeypatch):
    monkeypatch.setattr(GistIndex, "neighbours", lambda *_: ())
    entries = {
        "a": entry("a", "The gateway request timeout is 30 seconds.", title="Timeout"),
        "b": entry("b", "The gateway request timeout is 60 seconds.", title="Timeout"),
        "c": entry("c", "Ask support before moving a deadline.", title="Support"),
    }
    clashes = Detector(SearchIndex()).clashes(entries, None)
    assert [clash.entries for clash in clashes] == [("a", "b")]
    monkeypatch.setattr(vectors, "MOST_INLINE", 1)
    detector = Detector(SearchIndex())
    assert detector.clashes(entries, None) == ()
    finish_background()
    assert detector.clashes(entries, None) == clashes


def test_another_process_embeds_only_what_changed(repo, model, embedded):
    fill(repo)
    repo.view()
    embedded.clear()
    Memory(repo.root).view()
    assert embedded == []


def test_a_long_backlog_is_embedded_in_the_background_and_kept(model, tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "MOST_INLINE", 2)
    entries = {name: entry(name) for name in ("car", "doctor", "money")}
    assert vectors.Vectors().space(entries, tmp_path) is None
    finish_background()
    space = vectors.Vectors().space(entries, tmp_path)
    assert space.like("cash") == {"car": 0, "doctor": 0, "money": 1}


def test_the_background_saves_nothing_of_an_entry_made_private_meanwhile(
    model, tmp_path, monkeypatch
):
    monkeypatch.setattr(vectors, "MOST_INLINE", 1)
    go, encode = threading.Event(), encoder.Encoder.encode

    def held(self, text):
        if threading.current_thread().name == "memviz-vectors":
            go.wait()
        return encode(self, text)

    monkeypatch.setattr(encoder.Encoder, "encode", held)
    entries = {name: entry(name) for name in ("car", "doctor")}
    vectors.Vectors().space(entries, tmp_path)
    try:
        later = entries | {"doctor": entry("doctor", private=True)}
        vectors.Vectors().space(later, tmp_path, wait=True)
    finally:
        go.set()
    finish_background()
    assert list(rows(tmp_path)) == ["car"]


def test_purging_erases_the_vector(repo, model):
    fill(repo)
    doomed = next(i for i, s in repo.view().entries.items() if s.entry.title == "Fleet")
    assert doomed in rows(local(repo))
    purge_entries(repo.memory, [doomed])
    repo.view()
    assert doomed.encode() not in (local(repo) / "vectors.sqlite").read_bytes()


def test_a_damaged_vector_and_a_changed_model_are_noticed(repo, model):
    fill(repo)
    repo.view()
    with closing(sqlite3.connect(local(repo) / "vectors.sqlite")) as db, db:
        db.execute("UPDATE vectors SET vector = x'0102030405'")
    assert recalled(repo, "Wash the car") == ["Fleet"]
    write_model(model, ("car physician", "automobile"))
    assert recalled(repo, "Wash the car") == ["Rota"]


@pytest.mark.parametrize("harm", [Path.unlink, lambda file: file.write_text("not a network")])
def test_without_its_model_recall_goes_by_words_and_says_so(repo, model, caplog, harm):
    fill(repo)
    harm(model / "onnx/model.onnx")
    assert recalled(repo, "automobile plate") == ["Fleet"]
    (warning,) = (record.getMessage() for record in caplog.records)
    assert "by words alone" in warning
    assert str(model) in warning


def test_a_bad_model_is_refused_and_nothing_is_switched_on(repo, tmp_path):
    (write_model(tmp_path / "mute") / "tokenizer.json").unlink()
    (write_model(tmp_path / "torn") / "onnx/model.onnx").write_text("torn")
    for model, reason in (
        (tmp_path / "absent", "no folder"),
        (tmp_path / "mute", "lacks tokenizer.json"),
        (tmp_path / "torn", "cannot be loaded"),
        ("../model", "whole path"),
        ("", "whole path"),
    ):
        with pytest.raises(Refusal, match=reason):
            set_settings(repo.memory, {"semantic": "true", "semantic_model": str(model)})
    assert get_setting(repo.memory, "semantic") is False


def test_a_missing_extra_and_an_installer_say_what_to_do(repo, monkeypatch):
    monkeypatch.setattr(encoder, "find_spec", lambda name: None)
    with pytest.raises(Refusal, match=r"onnxruntime is not installed.*\[semantic\]"):
        set_setting(repo.memory, "semantic", "true")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with pytest.raises(Refusal, match="This installer leaves out"):
        set_setting(repo.memory, "semantic", "true")


def test_a_model_is_downloaded_once_and_only_on_request(repo, tmp_path, monkeypatch):
    def stop(label, done, total):
        if any(method == "GET" and path.endswith(".onnx") for method, path in requests):
            raise Cancelled

    with serving(write_model(tmp_path / "served"), monkeypatch) as requests:
        set_setting(repo.memory, "semantic_model", "tiny/words")
        fill(repo)
        assert (recalled(repo, "Wash the car"), requests) == ([], [])
        with pytest.raises(Cancelled):
            set_setting(repo.memory, "semantic", "true", stop)
        assert get_setting(repo.memory, "semantic") is False
        assert not list(encoder.model_folder("tiny/words").rglob("*.onnx"))

        set_setting(repo.memory, "semantic", "true")
        requests.clear()
        set_setting(repo.memory, "semantic", "true")
        assert recalled(repo, "Wash the car") == ["Fleet"]
        (encoder.model_folder("tiny/words") / "tokenizer.json").unlink()
        assert (recalled(repo, "Wash the car"), requests) == ([], [])
        with pytest.raises(Refusal, match="no public model tiny/other"):
            set_setting(repo.memory, "semantic_model", "tiny/other")


def test_the_runtime_is_told_not_to_report_its_use(tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    encoder.Encoder(str(write_model(tmp_path)))
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads 90 MB; set CI=true to run it")
def test_the_real_model_recalls_paraphrases_and_keeps_silent(repo):
    set_setting(repo.memory, "semantic", "true")
    cases = json.loads((Path(__file__).parents[1] / "cases/recall/backups.json").read_text())
    for one in cases["entries"]:
        repo.store(one["title"], one["content"], one["topic"])
    keys = {one["title"]: one["key"] for one in cases["entries"]}
    view, recalls, silent = repo.view(), [], []
    for query in cases["queries"]:
        context = context_for(repo.memory, view, query["text"], limit=5)
        found = {keys[one.served.entry.title] for one in context.entries}
        if query["relevant"]:
            recalls.append(fmean(key in found for key in query["relevant"]))
        else:
            silent.append(not found)
    assert fmean(recalls) >= 0.8, "words alone reach 0.66"
    assert fmean(silent) >= 0.75
