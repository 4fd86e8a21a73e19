import json
import re
from datetime import UTC, datetime

import pytest

from memviz.exchange.note import Relation
from memviz.exchange.reading import find, identify, read_found
from memviz.exchange.reading.naming import gist
from memviz.git.checkout import find_checkout
from memviz.model.errors import Refusal

RULES = """# CLAUDE.md

## Layout

- Routes are registered in `src/routes.py`.
- Prices are worked out in `src/pricing.py`.

## Commands

Run these in order:

```sh
# not a heading

make all
```

## Gotchas

Never:

- Round a price before the tax is added.
- Edit the files that the generator writes.
"""
GRAPH = "\n".join(
    map(
        json.dumps,
        [
            {
                "name": "Cart",
                "entityType": "module",
                "observations": ["Is a list.", "source: a.py"],
            },
            {"name": "Tax", "entityType": "convention", "observations": ["Rounds half up."]},
            {"type": "relation", "from": "Cart", "to": "Tax", "relationType": "depends on"},
        ],
    )
)
FIELDED = """# Money
- **id**: conv-1
- **topic**: conventions
- **confidence**: 0.9
- **trust**: agent-confirmed
- **created**: 2025-03-31
- **source**: src/money.py

Amounts are cents.
"""
SAMPLES = {
    "CLAUDE.md": RULES,
    ".cursor/rules/types.mdc": "---\nglobs: *.ts, src/*.{js,jsx}\n---\nExport no default.\n",
    ".github/instructions/sh.instructions.md": "---\napplyTo: '**/*.sh'\n---\nQuote it all.\n",
    ".serena/memories/style.md": "# Style\n\nTabs, as `mem:tools` says.\n",
    ".claude/memory/db.md": "---\nname: db\ndescription: See PR #4\ntype: project\n---\nUse it.\n",
    "memory-bank/techContext.md": "# Tech\n\n## Database\n\nPostgres 16.\n",
    "kb/Cart.md": "---\ntype: note\npermalink: kb/cart\n---\n- [source] a.py\n- uses [[Tax]]\n",
    "data/anything.jsonl": GRAPH,
    ".git/memory/conventions/conv-1.md": FIELDED,
}


def read(repo, files=None):
    repo.write(files or {})
    checkout = find_checkout(repo.root)
    read, skipped = read_found(checkout, find(checkout))
    notes = [note for file in read for note in file.notes]
    return notes, [*skipped, *(problem for file in read for problem in file.skipped)]


def test_every_well_known_place_is_found_and_nothing_else(repo):
    others = ["node_modules/x/AGENTS.md", ".memory/CLAUDE.md", "docs/agents.md", "package.json"]
    repo.write(SAMPLES | dict.fromkeys(others, "{}") | {".gitignore": ".serena\n"})
    found = find(find_checkout(repo.root))
    assert {file.path for file in found} == set(SAMPLES)
    assert len({file.format for file in found}) == len(SAMPLES)


def test_instructions_are_split_into_statements_with_their_lines(repo):
    notes, _ = read(repo, {"CLAUDE.md": RULES})
    assert [(note.topic, note.title, note.lines) for note in notes] == [
        ("architecture", "Layout: Routes are registered in src/routes.py", (5, 5)),
        ("architecture", "Layout: Prices are worked out in src/pricing.py", (6, 6)),
        ("commands", "Commands", (10, 16)),
        ("gotchas", "Gotchas: Never: Round a price before the tax is added", (20, 22)),
        ("gotchas", "Gotchas: Never: Edit the files that the generator writes", (23, 23)),
    ]


@pytest.mark.posix
def test_twins_and_copies_are_read_once(repo):
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    notes, skipped = read(repo, {"AGENTS.md": "Use tabs.\n", "GEMINI.md": "Use tabs.\n"})
    assert ([note.content for note in notes], skipped) == (["Use tabs."], [])


@pytest.mark.posix
def test_includes_stay_within_what_git_sees(repo, tmp_path):
    (tmp_path / "outside.md").write_text("Outside.")
    (repo.root / "GEMINI.md").symlink_to(tmp_path / "outside.md")
    notes, skipped = read(
        repo,
        {
            "CLAUDE.md": "@docs/a.md\n@private.md\n@../outside.md\n\nSee `@docs/b.md`.\n",
            "docs/a.md": "Included.\n\n@../CLAUDE.md\n",
            "docs/b.md": "Quoted.",
            "private.md": "Ignored.",
            ".gitignore": "private.md\n",
        },
    )
    assert [note.content for note in notes] == ["See `@docs/b.md`.", "Included."]
    assert {problem.path for problem in skipped} == {"private.md", "../outside.md", "GEMINI.md"}


def test_folders_and_globs_say_what_a_note_applies_to(repo):
    rule = ".cursor/rules/types.mdc"
    notes, _ = read(repo, {"apps/web/AGENTS.md": "Use hooks.", rule: SAMPLES[rule]})
    assert {note.applies_to for note in notes} == {("apps/web",), ("*.ts", "src/*.{js,jsx}")}
    assert "modules/web" in {note.topic for note in notes}


def test_our_own_block_is_left_out(repo):
    text = "Before.\n<!-- memviz:begin -->\n## Ours\n- Exported.\n<!-- memviz:end -->\nAfter.\n"
    notes, _ = read(repo, {"AGENTS.md": text})
    assert [note.content for note in notes] == ["Before.", "After."]


def test_wiki_links_count_only_outside_code(repo):
    text = "See [[Tax#Rates|rates]], not `[[a]]`.\n\n- b\n\n    ```\n    [[c]]\n    ```\n"
    notes, _ = read(repo, {"v/.obsidian/app.json": "{}", "v/Cart.md": text, "v/Tax.md": "Up."})
    assert notes[0].relations == (Relation("Tax"),)
    assert "Tax" in notes[1].names


def test_a_malformed_line_or_file_costs_only_itself(repo):
    notes, skipped = read(repo, {"m.jsonl": GRAPH + '\n{"name": \n', "AGENTS.md": b"\xff\x00\x81"})
    assert [(note.title, note.sources) for note in notes] == [("Cart", ("a.py",)), ("Tax", ())]
    assert notes[0].relations == (Relation("Tax", "requires"),)
    assert [problem.reason[:7] for problem in skipped] == ["Line 1 ", "Line 4:"]


def test_a_block_too_big_for_an_entry_is_skipped_and_not_cut(repo):
    notes, (problem,) = read(repo, {"AGENTS.md": "Kept.\n\n```\n" + "code\n" * 20_000 + "```\n"})
    assert [note.content for note in notes] == ["Kept."]
    assert "64 KB" in problem.reason


@pytest.mark.parametrize("date", ["2025-03-31", "31.03.2025", "3/31/2025", "March 31st, 2025"])
def test_fields_become_metadata(repo, date):
    (note,), _ = read(repo, {".git/memory/a.md": FIELDED.replace("2025-03-31", date)})
    assert (note.id, note.trust, note.confidence) == ("conv-1", "agent-confirmed", 0.9)
    assert (note.sources, note.lines) == (("src/money.py",), (9, 9))
    assert note.created == datetime(2025, 3, 31, tzinfo=UTC)


def test_an_ambiguous_date_is_named(repo):
    (note,), (problem,) = read(repo, {"AGENTS.md": "---\ncreated: 01/02/2025\n---\nUse tabs."})
    assert note.created is None
    assert "01/02/2025" in problem.reason


def test_the_users_auto_memory_is_personal(repo, home, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    folder = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(repo.root)) / "memory"
    folder.mkdir(parents=True)
    (folder / "testing.md").write_text("Prefers real databases.")
    assert [file.personal for file in find(find_checkout(repo.root))] == [True]
    assert [note.topic for note in read(repo)[0]] == ["user/testing"]


def test_a_named_file_is_known_by_its_content(repo, tmp_path):
    (tmp_path / "backup.txt").write_text(GRAPH)
    (found,) = identify(find_checkout(repo.root), tmp_path / "backup.txt")
    assert found.format == "server-memory"


@pytest.mark.parametrize(
    ("name", "cause"), [("a.py", "code"), ("a.bin", "not text"), ("gone", "does not exist")]
)
def test_what_cannot_be_imported_is_refused_with_the_cause(repo, name, cause):
    repo.write({"a.py": "# Comment\nx = 1\n", "a.bin": b"\0\1"})
    with pytest.raises(Refusal, match=cause):
        identify(find_checkout(repo.root), repo.root / name)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"\n\n{text}\n\n".encode(),
        lambda text: re.sub(
            r'(?m)^(globs|applyTo|type|permalink):|\*\*\w+\*\*|"\w+":', lambda m: m[0].upper(), text
        ),
    ],
    ids=["crlf", "bom", "utf-16", "blank lines", "capitals"],
)
def test_the_way_a_file_was_saved_makes_no_difference(repo, save):
    def essence(files):
        notes, skipped = read(repo, files)
        assert not skipped
        return [(n.topic, n.title, n.content, n.applies_to, n.relations, n.sources) for n in notes]

    assert essence(SAMPLES) == essence({name: save(text) for name, text in SAMPLES.items()})


def test_frontmatter_may_have_a_title_on_top(repo):
    (note,), _ = read(repo, {".cursor/rules/a.mdc": "# Types\n\n---\nglobs: *.ts\n---\nNo any."})
    assert (note.title, note.content, note.applies_to) == ("Types", "No any.", ("*.ts",))


def test_commands_keep_what_the_section_above_says_of_them_all(repo):
    text = "## Tasks\n\nRun all commands in `web`.\n\n### Build\n\n`go vet`\n\n## Style\n\n`a b`\n"
    notes, _ = read(repo, {"CLAUDE.md": text})
    assert [note.title for note in notes[1:]] == ["Tasks: Build (Run all commands in web)", "Style"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Unit tests use Vitest\nOthers need a host\n" + "and more " * 9, "Unit tests use Vitest"),
        ("Unit tests are run by\nVitest alone.", "Unit tests are run by Vitest alone"),
    ],
)
def test_a_title_joins_only_lines_that_were_wrapped(text, expected):
    assert gist(text) == expected


@pytest.mark.parametrize(
    "files",
    [
        {".serena/memories/done.md": "# What to run before finishing\n\nThe linter.\n"},
        {"CLAUDE.md": "## Architecture\n\n- `yarn workspace a build`\n- `yarn workspace a dev`\n"},
    ],
)
def test_what_to_run_goes_to_commands(repo, files):
    assert [note.topic for note in read(repo, files)[0]] == ["commands"]


def test_markdown_with_endless_lines_or_keys_is_skipped_with_the_limit(repo):
    keys = "".join(f"k{number}: 1\n" for number in range(1001))
    repo.write({"AGENTS.md": "a" + "\n" * 250_001, "CLAUDE.md": f"---\n{keys}---\nText."})
    checkout = find_checkout(repo.root)
    files, skipped = read_found(checkout, find(checkout))
    assert files == []
    assert {one.reason for one in skipped} == {
        "It is over the limit of 250,000 lines a file.",
        "Its frontmatter is over the limit of 1,000 keys.",
    }
