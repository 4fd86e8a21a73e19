import csv
import io
from dataclasses import replace
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memviz.actions.exporting import plan_export, write_export
from memviz.actions.links import add_link
from memviz.exchange.exporting import is_portable, read_export
from memviz.exchange.exporting.formats import Format
from memviz.exchange.exporting.rules import BEGIN, END, Instructions
from memviz.exchange.note import Relation
from memviz.model.errors import Refusal
from memviz.model.text import one_line
from memviz.store.markdown import tidy_body
from tests.credentials import TOKEN, store_unscreened

TEXTUAL = [format for format in Format if not format.is_picture]
READ_BACK = [Format.GRAPH, Format.MARKDOWN, Format.CSV, Format.GRAPHML]
PIECES = (
    *("\n", "\n\n", " ", "\t", "```", "~~~", "---", "# ", "### a\n", "> ", "=", "'", '"', "\\"),
    *(",", ";", "<b>", "&amp;", "]]>", "-->", "- **id**: x\n", "<!-- memviz:entry {} -->\n"),
    *(END, BEGIN),
)
texts = st.lists(
    st.sampled_from(PIECES)
    | st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), max_size=5),
    min_size=1,
    max_size=12,
).map("".join)
titles = texts.map(lambda text: one_line(one_line(text)[:200])).filter(bool)
contents = texts.map(tidy_body).filter(bool)


def export(repo, format, name="out", *, view=None, force=False, **options):
    plan = plan_export(repo.memory, view or repo.view(), format, Path(name), **options)
    write_export(plan, force=force)
    return repo.root / name


def everything_in(path):
    files = [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]
    return "".join(file.read_text("utf-8") for file in files)


@pytest.fixture
def linked(repo):
    money = repo.add("Money", "Amounts are cents.", tags=["a, b"], sources=["README.md"])
    tax = repo.add("Tax", "Tax rounds half up.")
    add_link(repo.memory, repo.memory.person(), tax, money, "requires")
    return money, tax


@pytest.fixture
def reworded(repo, linked):
    """The view, with other words in its first entry."""
    view = repo.view()
    served = view.entries[linked[0]]

    def reworded(title, content):
        record = replace(served.record, entry=replace(served.entry, title=title, content=content))
        return replace(
            view, entries=view.entries.changed({served.id: replace(served, record=record)})
        )

    return reworded


@pytest.mark.parametrize("format", READ_BACK)
@given(title=titles, content=contents)
def test_random_text_comes_back_as_it_was(repo, linked, reworded, format, title, content):
    file = read_export(export(repo, format, view=reworded(title, content)))
    notes = {note.id: note for note in file.notes}
    assert not file.skipped
    assert notes.keys() == set(linked)
    money, tax = (notes[entry] for entry in linked)
    assert (money.title, money.content) == (title, content)
    assert (money.tags, money.sources, money.trust) == (("a, b",), ("README.md",), "user")
    assert tax.relations == (Relation(money.id, "requires", 0.8),)


@given(title=titles, content=contents)
def test_no_text_breaks_out_of_its_place(repo, reworded, title, content):
    view = reworded(title, content)
    document = export(repo, Format.MARKDOWN, "out.md", view=view).read_text("utf-8")
    headings = [
        t.tag for t in MarkdownIt().parse(document) if t.type == "heading_open" and not t.level
    ]
    assert headings == ["h1", "h2", "h3", "h3"]

    rules = export(repo, Format.RULES, "AGENTS.md", view=view).read_bytes()
    assert rules.count(b"memviz:end") == 1
    assert Instructions(rules).has_block
    assert export(repo, Format.RULES, "AGENTS.md", view=view).read_bytes() == rules

    table = export(repo, Format.CSV, "out.csv", view=view).read_text("utf-8-sig")
    cells = [cell.lstrip() for row in csv.reader(io.StringIO(table)) for cell in row]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


@pytest.mark.parametrize("format", [Format.PORTABLE, Format.MARKDOWN, Format.CSV, Format.GRAPHML])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_is_read_however_it_was_saved_again(repo, linked, format, encoding):
    path = export(repo, format)
    first = read_export(path)
    path.write_bytes(path.read_text("utf-8-sig").replace("\n", "\r\n").encode(encoding))
    assert read_export(path) == first
    assert len(first.notes) == 2


@pytest.mark.parametrize("format", [Format.PORTABLE, Format.MARKDOWN, Format.CSV, Format.GRAPHML])
@given(at=st.integers(150, 1500), junk=texts)
def test_a_damaged_export_yields_notes_or_reasons(repo, linked, reworded, format, at, junk):
    path = repo.root / "out"
    text = plan_export(repo.memory, reworded("A", "B"), format, path).data.decode()
    path.write_bytes((text[:at] + junk + text[at:]).encode())
    file = read_export(path)
    assert file.notes or file.skipped


def test_other_files_are_not_taken_for_exports(repo):
    repo.write({"a.json": '{"format": "other"}', "empty": "", "b.bin": b"\xff\0\x81"})
    for name in "a.json", "empty", "b.bin", "README.md", "missing", ".":
        assert read_export(repo.root / name) is None
        assert not is_portable(repo.root / name)


def test_graphs_are_valid_whatever_the_text(repo, linked, reworded):
    view = reworded('a\\ "b" &lt;\x01', "Bell\x07.")
    graph = nx.read_graphml(export(repo, Format.GRAPHML, view=view))
    assert graph.nodes[linked[0]]["content"] == "Bell\ufffd."
    assert graph.edges[linked[::-1]]["weight"] == 0.8
    dot = export(repo, Format.DOT, "out.dot", view=view).read_text("utf-8")
    assert 'label="a\\\\ \\"b\\" &amp;lt;\ufffd"' in dot


@pytest.mark.parametrize("format", TEXTUAL)
def test_what_is_private_stays_behind(repo, linked, monkeypatch, format):
    mine = repo.add("Editor", "I like Helix.", "user")
    add_link(repo.memory, repo.memory.person(), linked[0], mine, "related_to")
    store_unscreened(repo, monkeypatch, "Deploy", f"Use {TOKEN} there.")
    text = everything_in(export(repo, format))
    assert "Money" in text
    assert not any(word in text for word in ("Editor", mine, TOKEN))
    text = everything_in(export(repo, format, personal=True))
    assert "Editor" in text
    assert TOKEN not in text


@pytest.mark.parametrize("format", TEXTUAL)
def test_an_entry_in_doubt_is_marked_and_is_no_rule(repo, linked, format):
    (repo.root / "README.md").unlink()
    text = everything_in(export(repo, format))
    assert "Money" not in text if format is Format.RULES else "BROKEN" in text


@pytest.mark.posix
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_rules_leave_every_other_byte(repo, linked, encoding):
    own = f"# Café\r\n\r\n```\r\n{BEGIN}\r\n{END}\r\n```\nNo line end"
    repo.write({"AGENTS.md": own.encode(encoding)})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.store("Guess", "Probably Kafka.")
    path = export(repo, Format.RULES, "CLAUDE.md")
    assert path.is_symlink()
    assert path.read_bytes().startswith(own.encode(encoding))
    text = path.read_bytes().decode(encoding)
    assert "Amounts are cents.\r\n" in text
    assert "Kafka" not in text

    path.write_bytes(f"{text}After  ".encode(encoding))
    repo.delete(*linked)
    emptied = f"{own}\r\n\r\n{BEGIN}\r\n\r\n{END}\r\nAfter  "
    assert export(repo, Format.RULES, "CLAUDE.md").read_bytes() == emptied.encode(encoding)


def test_rules_do_not_repeat_the_file_or_guess_at_a_broken_block(repo, linked):
    repo.write({"AGENTS.md": "- Amounts are cents.\n", "CLAUDE.md": f"{BEGIN}\nMine\n"})
    assert export(repo, Format.RULES, "AGENTS.md").read_text().count("Amounts are cents.") == 1
    with pytest.raises(Refusal, match="memviz:begin on line 1"):
        export(repo, Format.RULES, "CLAUDE.md", force=True)


def test_only_an_earlier_export_is_replaced_unasked(repo, linked):
    with pytest.raises(Refusal, match="not an earlier markdown export"):
        export(repo, Format.MARKDOWN, "README.md")
    with pytest.raises(Refusal, match="where the memory itself is kept"):
        export(repo, Format.GRAPH, ".memory", force=True)
    with pytest.raises(Refusal, match="not empty"):
        export(repo, Format.GRAPH, ".")
    export(repo, Format.GRAPH, ".", force=True)
    assert (repo.root / "README.md").read_text() == "# Shop\n"

    repo.delete(linked[0])
    (node,) = (export(repo, Format.GRAPH, ".") / "nodes").iterdir()
    node.write_text("My own words")
    with pytest.raises(Refusal, match="added or edited"):
        export(repo, Format.GRAPH, ".")
