import pytest

from memviz.disk import read_plain
from memviz.model.errors import Refusal
from memviz.store import batch, packs
from memviz.store.config import AgentMode, read_config
from memviz.store.markdown import first_heading, parse_document, parse_leniently


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"content": "é" * 32_769}, "65,538 bytes, over the limit of 64 KB"),
        ({"content": " \n"}, "content is empty"),
        ({"content": "\udce9"}, "not valid Unicode"),
        ({"title": "x" * 201}, "201 characters; the limit is 200"),
        ({"topic": "../up"}, "is not a topic"),
        ({"topic": "a\nb"}, "control character"),
        ({"tags": [str(number) for number in range(1001)]}, "1,001 tags"),
        ({"sources": ["../outside.py"] * 1001}, "1,001 sources"),
        ({"importance": float("nan")}, "from 0 to 1"),
        ({"sources": ["../outside.py"]}, "outside the repository"),
        ({"sources": ["a\0b"]}, "control character"),
    ],
)
def test_a_refusal_names_the_limit_and_creates_nothing(repo, fields, message):
    with pytest.raises(Refusal, match=message):
        repo.store(**{"title": "Title", "content": "Text.", **fields})
    assert not (repo.root / ".memory").exists()


def test_an_entry_at_the_limits_is_kept(repo):
    entry = repo.store("語" * 200, "x" * 65_536)
    repo.drop_index()
    assert (len(repo.content(entry)), repo.view().problems) == (65_536, ())
    with pytest.raises(Refusal, match="64 KB"):
        repo.correct(entry, "More.", append=True)


def test_a_pack_is_read_as_far_as_an_endless_line_or_a_flood_of_bad_ones(repo, monkeypatch):
    repo.store("First", "Text.")
    good = repo.packs()[0].read_bytes()
    flooded = packs.parse_pack(b"x\n" + good + b"x\n" * 60_000)
    assert (len(flooded.revisions), len(flooded.faults)) == (1, 50_000)

    monkeypatch.setattr(packs, "MAX_FILE_BYTES", len(good))
    endless = packs.parse_pack(good + bytes(10 * len(good)))
    assert len(endless.revisions) == 1
    assert endless.faults == ("Line 2 is too long to be a revision.",)


def test_a_limit_under_a_megabyte_is_named_in_kilobytes(tmp_path):
    (tmp_path / "key").write_bytes(bytes(2**16 + 1))
    with pytest.raises(Refusal, match="65,537 bytes, over the limit of 64 KB"):
        read_plain(tmp_path / "key", 2**16)


def test_a_full_memory_refuses_new_entries_and_stays_usable(repo, monkeypatch):
    monkeypatch.setattr(batch, "MAX_ENTRIES", 1)
    entry = repo.store("First", "Text.")
    with pytest.raises(Refusal, match="limit of 1 entries"):
        repo.store("Second", "Text.")
    repo.write({".memory/nodes/third.md": "Text."})
    repo.correct(entry, "Still works.")
    assert [problem.path for problem in repo.view().problems] == [".memory/nodes/third.md"]


def test_a_huge_note_is_refused_by_its_size(repo):
    repo.write({".memory/huge.md": ""})
    with (repo.root / ".memory/huge.md").open("r+b") as file:
        file.truncate(100 * 2**20 + 1)
    assert "limit of 100 MB" in repo.view().problems[0].message


def test_text_full_of_unfinished_conflict_markers_is_read(repo):
    entry = repo.store("Markers", "<<<<<<<\n=======\n" * 4000)
    repo.drop_index()
    assert (repo.view().problems, repo.actions(entry)) == ((), ["store"])


@pytest.mark.parametrize(
    ("start", "cause"), [("", "limit of 50,000"), ("a: b: c\n", "not valid YAML")]
)
def test_endless_frontmatter_is_refused_even_in_another_tools_note(start, cause):
    keys = "".join(f"k{number}: 1\n" for number in range(20_000))
    with pytest.raises(Refusal, match=cause):
        parse_leniently(f"---\n{start}{keys}---\nText.")


def test_frontmatter_with_every_list_full_is_read():
    names = "".join(f"- n{number}\n" for number in range(1000))
    links = "- {type: uses, target: a, weight: 0.5}\n" * 1000
    text = f"---\ntags:\n{names}sources:\n{names}links:\n{links}---\nText."
    assert [len(items) for items in parse_document(text).values.values()] == [1000] * 3


@pytest.mark.parametrize(
    ("line", "heading"),
    [("# C#", "C#"), ("## a \t## ", "a"), ("# #", "#"), ("#a", None), ("# a # b", "a # b")],
)
def test_a_heading_loses_only_its_closing_hashes(line, heading):
    assert first_heading(f"{line}\nText.")[0] == heading


def test_a_heading_with_a_million_spaces_is_read():
    heading = f"a{' ' * 10**6}b"
    assert first_heading(f"# {heading}\n\nText.") == (heading, "Text.")


BAD_SETTINGS = {
    "parts": ("a." * 1000 + "a = 1", "more than 50 parts"),
    "quoted parts": ('"\\"" . \'=\'.' * 500 + "a = 1", "more than 50 parts"),
    "digits": ("budget_mb = " + "9" * 5000, "not valid TOML"),
    "blank lines": ("\n" * 10**6 + "x", "not valid TOML"),
    "long value": (f"agents = '{'w' * 10**6}'", "agents is"),
}


@pytest.mark.parametrize("name", BAD_SETTINGS)
def test_outlandish_settings_are_damage_that_is_briefly_told(tmp_path, name):
    text, cause = BAD_SETTINGS[name]
    (tmp_path / "config.toml").write_text(text)
    config = read_config(tmp_path / "config.toml")
    assert cause in config.damage
    assert (len(config.damage) < 700, config.agents) == (True, AgentMode.READ)
