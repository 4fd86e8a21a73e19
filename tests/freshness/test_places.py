"""Moves, branches, folders, globs, line ranges, and paths that the text names."""

import pytest

from memviz.actions.details import explanations
from memviz.actions.writing import confirm_entries
from tests.repository import Repository, edit

SLUG = "def slug(title):\n    return title.lower().replace(' ', '-')\n"
REST = "".join(f"def other_{n}():\n    return {n}\n" for n in range(9))


@pytest.fixture
def code(repo):
    repo.commit({"app/text.py": SLUG + REST, "app/db/open.py": "POOL = 4\n"})
    return repo


def move_slug(repo, text=SLUG):
    repo.commit({"app/text.py": REST, "app/urls.py": text}, "Split the helpers")


def state(repo, entry):
    return repo.get(entry).freshness


def test_a_moved_symbol_is_followed_and_cited_where_it_went(code):
    entry = code.store("Slugs", "`slug` turns spaces into hyphens.", sources=["app/text.py"])
    move_slug(code)
    assert state(code, entry) == "drifted"
    assert code.get(entry).note.startswith("slug moved from app/text.py to app/urls.py (")
    edit(code.root / "app/urls.py", "'-'", "'_'")
    assert state(code, entry) == "stale"
    confirm_entries(code.memory, [entry])
    assert (state(code, entry), code.get(entry).entry.paths) == ("fresh", ("app/urls.py",))


@pytest.mark.parametrize("sources", [["app/text.py"], []])
@pytest.mark.parametrize(
    ("old", "new"),
    [("app/text.py", "app/urls.py"), ("text.py", "urls.py")],
)
def test_an_entry_that_states_the_old_place_is_corrected(code, sources, old, new):
    entry = code.store("Slugs", f"`slug` is defined in {old}.", sources=sources)
    move_slug(code)
    served = code.get(entry)
    assert (served.freshness, served.headline) == ("stale", "It names the old place")
    assert served.suggestion.content == f"`slug` is defined in {new}."
    code.correct(entry, served.suggestion.content)
    assert (state(code, entry), code.get(entry).entry.paths) == ("fresh", ("app/urls.py",))


def test_each_of_many_symbols_that_moved_at_once_is_followed(code):
    entries = [
        code.store(f"Helper {n}", f"`other_{n}` returns {n}.", sources=["app/text.py"])
        for n in range(9)
    ]
    homes = {f"app/part_{n}.py": f"def other_{n}():\n    return {n}\n" for n in range(9)}
    code.write({"app/text.py": SLUG, **homes})
    served = code.view().entries
    assert [served[entry].moved_to for entry in entries] == [(home,) for home in homes]


def test_a_module_path_states_a_place_too(code):
    entry = code.store("Slugs", "Use `app.text.slug` for URLs.", sources=["app/text.py"])
    move_slug(code)
    assert code.get(entry).suggestion.content == "Use `app.urls.slug` for URLs."


def test_a_namesake_that_was_always_there_is_not_taken_for_a_move(code):
    code.commit({"legacy.py": SLUG})
    entry = code.store("Slugs", "`slug` takes `title`.", sources=["app/text.py"])
    code.commit({"app/text.py": REST, "legacy.py": SLUG + REST}, "Drop slugs")
    assert code.get(entry).note.startswith("slug was removed from app/text.py (")


@pytest.mark.parametrize("git", [True, False])
def test_a_rename_that_git_was_not_told_of_is_followed(tmp_path, git):
    repo = Repository(tmp_path, git=git)
    repo.write({"text.py": SLUG})
    if git:
        repo.commit()
    entry = repo.store("Slugs", "Keep this small.", sources=["text.py"])
    (repo.root / "text.py").rename(repo.root / "words.py")
    assert state(repo, entry) == "drifted"
    assert repo.get(entry).note.startswith("text.py moved to words.py")


@pytest.mark.parametrize("committed_first", [True, False])
def test_an_entry_from_another_branch_is_not_broken(code, committed_first):
    code.git("switch", "-qc", "search")
    (code.commit if committed_first else code.write)({"app/find.py": "DEPTH = 2\n"})
    entry = code.store("Depth", "`DEPTH` is 2.", sources=["app/find.py"])
    code.commit()
    code.git("switch", "-q", "main")
    served = code.get(entry)
    assert (served.freshness, served.headline) == ("stale", "Written on another branch")
    assert "search" in served.note

    code.git("merge", "-q", "--squash", "search")
    code.commit()
    assert state(code, entry) == "fresh"
    code.git("rm", "-q", "app/find.py")
    code.commit()
    assert state(code, entry) == "broken"


def test_a_value_from_another_branch_is_not_corrected_to_this_one(code):
    code.git("switch", "-qc", "bigger")
    code.commit({"app/db/open.py": "POOL = 9\n"})
    entry = code.store("Pool", "`POOL` is 9.", sources=["app/db/open.py"])
    code.git("switch", "-q", "main")
    assert (code.get(entry).headline, code.get(entry).suggestion) == (
        "Written on another branch",
        None,
    )


@pytest.mark.parametrize("source", ["app", "app/**/*.py", "*.{py,pyi}"])
def test_a_claim_is_found_within_a_folder_or_glob(code, source):
    entry = code.store("Pool", "`POOL` is 4.", sources=[source])
    assert state(code, entry) == "fresh"
    code.commit({"app/new.py": "x = 1\n"})
    assert state(code, entry) == "drifted"
    code.commit({"app/db/open.py": "POOL = 8\n"})
    assert code.get(entry).suggestion.content == "`POOL` is 8."
    (explanation,) = explanations(code.memory, code.view(), code.get(entry))
    assert (explanation.path, explanation.hunks[0].lines[-1].text) == ("app/db/open.py", "POOL = 8")


def test_prose_about_a_glob_rests_on_the_files_that_it_matches(code):
    entry = code.store("Pure", "These modules have no side effects.", sources=["app/*.py"])
    code.commit({"app/db/open.py": "", "app/notes.txt": "", "app/text.py": f"# Hi\n{SLUG}{REST}"})
    assert state(code, entry) == "fresh"
    code.commit({"app/boot.py": "start()\n"}, "Start up")
    assert state(code, entry) == "stale"
    assert code.get(entry).note.startswith("app/boot.py was added to app/*.py (")


def test_a_glob_that_matches_nothing_is_broken(code):
    entry = code.store("Pure", "Text.", sources=["app/*.go"])
    assert code.get(entry).note == "Its source app/*.go matches no file."


def test_a_renamed_folder_is_followed(code):
    cited = code.store("Pool", "Connections are pooled.", sources=["app/db"])
    named = code.store("Queries", "Queries belong in `app/db/`.")
    code.git("mv", "app/db", "app/store")
    code.commit()
    assert state(code, cited) == "drifted"
    assert code.get(named).suggestion.content == "Queries belong in `app/store/`."
    confirm_entries(code.memory, [cited])
    assert (state(code, cited), code.get(cited).entry.paths) == ("fresh", ("app/store",))


def test_cited_lines_are_followed_as_they_shift(code):
    entry = code.store("Careful", "This is subtle.", sources=["app/text.py:1-2"])
    code.commit({"app/text.py": "import os\n\n" + REST.replace("return", "yield") + SLUG})
    assert state(code, entry) == "drifted"
    code.commit({"app/text.py": "import os\n\n" + SLUG + REST})
    confirm_entries(code.memory, [entry])
    assert code.get(entry).entry.paths == ("app/text.py:3-4",)
    edit(code.root / "app/text.py", "lower", "upper")
    assert state(code, entry) == "stale"


def test_cited_lines_need_not_lie_in_a_definition(repo):
    repo.commit({"boot.py": "first()\nsecond()\nthird()\n"})
    entry = repo.store("Order", "This must run.", sources=["boot.py:2"])
    repo.write({"boot.py": "zeroth()\nfirst()\nsecond(\n)\n"})
    assert state(repo, entry) == "drifted"
    repo.write({"boot.py": "first()\nthird()\n"})
    assert repo.get(entry).headline == "The cited lines changed"


def test_only_paths_that_git_knows_become_sources(code):
    code.commit({".gitignore": "dist/\n", "old.py": "x = 1\n"})
    code.git("rm", "-q", "old.py")
    code.commit({"dist/app.js": ""})
    text = "See app/text.py and/or `old.py`, not dist/app.js, Node.js or https://a.b/app/db."
    served = code.get(code.store("Paths", text))
    assert (served.entry.paths, served.freshness) == (("app/text.py", "old.py"), "broken")
    confirm_entries(code.memory, [served.id])
    assert state(code, served.id) == "fresh"
    assert code.get(code.store("History", "We removed old.py.")).entry.paths == ()


def test_a_path_that_is_only_pointed_to_may_change(code):
    pointer = code.store("Helpers", "New helpers go in app/text.py.")
    prose = code.store("Pure", "app/text.py never touches the network.")
    code.commit({"app/text.py": SLUG + REST + "fetch()\n"})
    assert (state(code, pointer), state(code, prose)) == ("drifted", "stale")


def test_a_named_path_leaves_with_the_words_that_name_it(code):
    entry = code.store("Helpers", "New helpers go in app/text.py.")
    edit(code.file(entry), "go in app/text.py", "go in app/db/open.py")
    assert code.get(entry).entry.paths == ("app/db/open.py",)
    revisions = len(code.revisions())
    code.drop_index()
    assert (code.get(entry).entry.paths, len(code.revisions())) == (("app/db/open.py",), revisions)


def test_an_added_sentence_gets_evidence_of_its_own(code):
    entry = code.store("Helpers", "`other_1` takes no arguments.", sources=["app/text.py"])
    code.correct(entry, "`slug` lowers the case.", append=True)
    edit(code.root / "app/text.py", "lower", "upper")
    assert state(code, entry) == "stale"
