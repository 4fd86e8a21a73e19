import pytest

from memviz.actions.details import explanations
from memviz.actions.upkeep import examine
from memviz.actions.writing import confirm_entries
from memviz.freshness import reader
from memviz.model.errors import Refusal
from tests.repository import AGENT, Repository, files_below

CODE = "RETRIES = 5\n" + "".join(f"other_{number} = None\n" for number in range(20))
CHANGED = CODE.replace("= 5", "= 9")


@pytest.fixture(params=["committed", "no commits", "outside git", "no git installed"])
def place(request, tmp_path, monkeypatch):
    repo = Repository(tmp_path / "dépôt 1", git=request.param != "outside git")
    repo.write({"pay é.py": CODE})
    if request.param in ("committed", "no git installed"):
        repo.commit()
    if request.param == "no git installed":
        monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    return repo


@pytest.fixture
def entry(repo):
    repo.commit({"pay.py": CODE})
    return repo.store("Retries", "RETRIES is 5.", sources=["pay.py"])


def why(repo, entry):
    return explanations(repo.memory, repo.view(), repo.get(entry))


def changed_lines(hunk):
    return [line.sign + line.text for line in hunk.lines if line.sign != " "]


def test_an_entry_follows_its_source_and_writes_nothing(place):
    entry = place.store("Retries", "RETRIES is 5.", sources=["pay é.py"])
    for text, state, confidence in (
        (CODE, "fresh", 0.7),
        (CHANGED, "stale", 0.35),
        (CODE, "fresh", 0.7),
    ):
        place.write({"pay é.py": text})
        served = place.memory.view().find(entry)
        assert (served.freshness, served.confidence) == (state, confidence)
    (place.root / "pay é.py").unlink()
    assert (place.get(entry).freshness, place.actions()) == ("broken", ["store"])


@pytest.mark.parametrize("git", [True, False])
def test_a_version_that_was_never_committed_still_has_a_diff(tmp_path, git):
    repo = Repository(tmp_path, git=git)
    repo.write({"pay.py": CODE})
    entry = repo.store("Retries", "RETRIES is 5.", sources=["pay.py"])
    repo.write({"pay.py": CHANGED})
    assert changed_lines(why(repo, entry)[0].hunks[0]) == ["-RETRIES = 5", "+RETRIES = 9"]


def test_without_git_installed_the_doctor_says_so(repo, entry, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    repo.write({"pay.py": CHANGED})
    assert why(repo, entry)[0].finding.freshness == "stale"
    assert ["not installed" in problem.message for problem in examine(repo.memory)] == [True]


def test_an_explanation_leads_with_the_telling_change_and_names_the_commit(repo):
    repo.commit({"pay.py": CODE + "TIMEOUT = 30\n"})
    entry = repo.store("Waiting", "TIMEOUT is 30.", sources=["pay.py"])
    repo.commit({"pay.py": CHANGED + "TIMEOUT = 60\n"}, "Wait longer")
    repo.commit({"README.md": "Unrelated."})
    (explanation,) = why(repo, entry)
    assert changed_lines(explanation.hunks[0]) == ["-TIMEOUT = 30", "+TIMEOUT = 60"]
    assert [commit.subject for commit in explanation.commits] == ["Wait longer"]
    assert not explanation.uncommitted
    repo.write({"pay.py": "Rewritten."})
    assert why(repo, entry)[0].uncommitted


def test_line_ends_and_a_byte_order_mark_change_nothing(repo, entry):
    repo.write({"pay.py": CODE.replace("\n", "\r\n").encode("utf-8-sig")})
    assert repo.get(entry).freshness == "fresh"


@pytest.mark.parametrize(("text", "state"), [(CODE, "drifted"), (CHANGED, "stale")], ids=["", "+"])
def test_a_moved_source_is_followed(repo, entry, text, state):
    repo.git("mv", "pay.py", "billing.py")
    repo.commit({"billing.py": text})
    assert repo.get(entry).freshness == state
    assert "moved to billing.py" in repo.get(entry).note
    confirm_entries(repo.memory, [entry])
    assert (repo.get(entry).freshness, repo.get(entry).entry.paths) == ("fresh", ("billing.py",))


def test_confirming_does_not_cite_a_moved_source_twice(repo, entry):
    repo.git("mv", "pay.py", "billing.py")
    repo.correct(entry, sources=["pay.py", "billing.py"])
    assert repo.get(entry).entry.paths == ("billing.py",)


def test_only_a_person_can_say_that_an_entry_outlives_its_source(repo, entry):
    (repo.root / "pay.py").unlink()
    repo.correct(entry, "RETRIES was 5.", actor=AGENT)
    assert repo.get(entry).freshness == "broken"
    confirm_entries(repo.memory, [entry])
    assert repo.get(entry).freshness == "fresh"


def test_adding_to_a_stale_entry_leaves_it_stale_and_replacing_does_not(repo, entry):
    repo.write({"pay.py": CHANGED})
    repo.correct(entry, "Also this.", append=True)
    assert repo.get(entry).freshness == "stale"
    repo.correct(entry, "RETRIES is 9.")
    assert repo.get(entry).freshness == "fresh"


def test_a_source_that_never_existed_is_broken_from_the_start(repo):
    served = repo.get(repo.store("Retries", "Five.", sources=["typo.py"]))
    assert (served.freshness, served.note) == ("broken", "Its source typo.py does not exist.")


@pytest.mark.posix
@pytest.mark.parametrize("source", [".env", "private/deep/keys.txt", "link"])
def test_an_ignored_file_is_judged_but_never_copied_or_shown(repo, source):
    repo.commit({".gitignore": ".env\nprivate/\n"})
    (repo.root / "link").symlink_to(".env")
    repo.write({".env": "TOKEN=hunter2\n", "private/deep/keys.txt": "hunter2\n"})
    entry = repo.store("Token", "It is set here.", sources=[source])
    repo.write({source: "TOKEN=other\n"})
    (explanation,) = why(repo, entry)
    assert (explanation.finding.freshness, explanation.hunks) == ("stale", ())
    kept = files_below(repo.root / ".memory") | files_below(repo.root / ".git/memviz")
    assert not any(b"hunter2" in data for data in kept.values())


def test_a_huge_source_is_hashed_and_not_copied(repo):
    repo.write({"big.bin": b"x" * (reader.MAX_READ_BYTES + 1)})
    entry = repo.store("Big", "Text.", sources=["big.bin"])
    assert not repo.memory.store.layout().copies.exists()
    repo.write({"big.bin": b"y" * (reader.MAX_READ_BYTES + 1)})
    assert (repo.get(entry).freshness, why(repo, entry)[0].hunks) == ("stale", ())


def test_paths_are_stored_relative_to_the_repository(repo):
    repo.write({"src/a.py": ""})
    sources = [str(repo.root / "README.md"), ".\\src\\a.py:3", "./src/"]
    served = repo.get(repo.store("Paths", "Text.", sources=sources))
    assert (served.entry.paths, served.freshness) == (("README.md", "src/a.py:3", "src"), "fresh")


@pytest.mark.posix
def test_a_link_out_of_the_repository_is_not_read(repo, entry, tmp_path):
    (tmp_path / "outside.py").write_text(CODE)
    (repo.root / "pay.py").unlink()
    (repo.root / "pay.py").symlink_to(tmp_path / "outside.py")
    assert repo.get(entry).note == "Its source pay.py is outside the repository."
    with pytest.raises(Refusal, match="outside the repository"):
        repo.store("Other", "Text.", sources=["pay.py"])
