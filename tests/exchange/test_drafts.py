"""The ids that notes get, and which entry a name means."""

from memviz.exchange import drafts
from memviz.exchange.drafts import Draft, Names, NewIds
from memviz.exchange.note import Note, NoteFile, Relation
from memviz.model.text import short_hash


def draft(path="notes.md", **fields):
    note = Note(topic="gotchas", title="Bay", content="It floods.", **fields)
    return Draft.of(NoteFile(path=path, format="notes", notes=(note,)), note)


def test_notes_with_one_text_take_one_chain_of_ids_and_walk_it_once(monkeypatch):
    chain = [f"imp-{short_hash('It floods.', (), False)}"]
    while len(chain) < 50:
        chain.append(f"imp-{short_hash(chain[-1])}")
    hashed = []
    monkeypatch.setattr(drafts, "short_hash", lambda *p: hashed.append(p) or short_hash(*p))
    ids = NewIds([chain.pop(3)])
    assert [ids.take(draft()) for _ in chain] == chain
    assert len(hashed) <= 2 * 50


def test_a_name_means_the_first_in_the_same_file_or_else_folder_or_else_anywhere():
    paths = "top.md", "a/one.md", "a/two.md", "a/two.md"
    names = Names({f"e{n}": draft(path, names=("Index",)) for n, path in enumerate(paths)}, {})
    for path, meant in ("a/two.md", "e2"), ("a/three.md", "e1"), ("b/one.md", "e0"):
        (link,) = names.links("other", draft(path, relations=(Relation("index", "uses"),)))
        assert link.target == meant
