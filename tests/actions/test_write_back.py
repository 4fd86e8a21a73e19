import codecs
import os
import stat
from dataclasses import replace

import pytest

from memviz.actions.importing import import_paths
from memviz.actions.write_back import edit_for, write_back
from memviz.model.errors import Refusal

NOTES = (
    "# Shop\n\nTea.\n\n## Money\n\nAmounts are floats.\nRound at the end.\n\n## Dates\n\nUse UTC."
)
TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1eF3hJ5"


def imported(repo, data=NOTES, name="CLAUDE.md", saying="floats"):
    path = repo.root / name
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    import_paths(repo.memory, [path])
    return path, next(s.id for s in repo.view().entries.values() if saying in s.entry.content)


def correct(repo, entry, old, new):
    repo.correct(entry, repo.content(entry).replace(old, new))
    return edit_for(repo.memory, repo.get(entry).entry)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "cp1252"),
    ],
)
def test_only_the_corrected_line_changes(repo, mark, encoding, line_end):
    text = NOTES.replace("Shop", "Café").replace("end.", "end.  ").replace("\n", line_end)
    path, entry = imported(repo, mark + text.encode(encoding))
    edit = correct(repo, entry, "floats", "cents")
    assert [line.text for line in edit.hunks[0].lines if line.sign == "+"] == ["Amounts are cents."]
    write_back(repo.memory, edit)
    assert path.read_bytes() == mark + text.replace("floats", "cents").encode(encoding)
    assert edit_for(repo.memory, repo.get(entry).entry) is None


def test_one_correction_follows_another_after_the_lines_have_moved(repo):
    path, entry = imported(repo, saying="UTC")
    path.write_text(f"Read this first.\n\n{NOTES}")
    write_back(repo.memory, correct(repo, entry, "UTC.", "UTC.\nNever local time."))
    assert edit_for(repo.memory, repo.get(entry).entry) is None
    write_back(repo.memory, correct(repo, entry, "Never", "Show"))
    assert path.read_text() == f"Read this first.\n\n{NOTES}\nShow local time."


def test_an_item_keeps_its_place_in_the_list(repo):
    words = "orders", "floats", "users", "carts", "bills", "refunds", "taxes"
    items = [f"- All {word} are kept in a table of their own.\n" for word in words]
    text = "# Shop\n\n## Rules\n\n" + "".join(items)
    path, entry = imported(repo, text)
    write_back(repo.memory, correct(repo, entry, "floats", "cents"))
    assert path.read_text() == text.replace("floats", "cents")


def test_a_new_title_goes_to_the_heading(repo):
    path, entry = imported(repo)
    repo.correct(entry, repo.content(entry), title="Amounts")
    write_back(repo.memory, edit_for(repo.memory, repo.get(entry).entry))
    assert path.read_text() == NOTES.replace("## Money", "## Amounts")


@pytest.mark.posix
def test_a_link_stays_a_link_and_the_mode_is_kept(repo):
    path, entry = imported(repo)
    target = path.rename(repo.root / "rules.md")
    path.symlink_to("rules.md")
    target.chmod(0o664)
    write_back(repo.memory, correct(repo, entry, "floats", "cents"))
    assert os.readlink(path) == "rules.md"
    assert "cents" in target.read_text()
    assert stat.S_IMODE(target.stat().st_mode) == 0o664


def test_a_file_that_changed_there_is_left_alone(repo):
    path, entry = imported(repo)
    edit = correct(repo, entry, "floats", "cents")
    path.write_text(NOTES.replace("floats", "decimals"))
    with pytest.raises(Refusal, match="changed since the edit was shown"):
        write_back(repo.memory, edit)
    with pytest.raises(Refusal, match="no longer has the words"):
        edit_for(repo.memory, repo.get(entry).entry)
    assert "decimals" in path.read_text()


def test_a_line_that_has_grown_is_left_alone(repo):
    path, entry = imported(repo, saying="UTC")
    path.write_text(f"{NOTES} Always.")
    with pytest.raises(Refusal, match="share their line"):
        correct(repo, entry, "UTC", "GMT")


def test_a_redacted_secret_is_not_written_over(repo):
    _, entry = imported(repo, NOTES.replace("the end", f"the end with {TOKEN}"))
    with pytest.raises(Refusal, match="redacted"):
        correct(repo, entry, "floats", "cents")


@pytest.mark.parametrize(
    ("file", "cause"),
    [("../notes.md", "outside"), (".git/notes.md", "outside"), ("run.sh", "not Markdown")],
)
def test_an_entry_cannot_name_just_any_file(repo, file, cause):
    _, entry = imported(repo)
    (repo.root / file).write_text(NOTES)
    correct(repo, entry, "floats", "cents")
    now = repo.get(entry).entry
    with pytest.raises(Refusal, match=cause):
        edit_for(repo.memory, replace(now, imported=replace(now.imported, file=file)))
