from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest

from memviz.actions.context import context_for
from memviz.actions.links import add_link
from memviz.actions.memory import Memory
from memviz.actions.usage import note_read
from memviz.model import times
from tests.repository import AGENT, files_below


@pytest.fixture
def shop(repo):
    repo.store("Reducers", "`CartReducer` is a pure function.", "architecture")
    repo.store("Clean build", "Wipe generated output after editing one.", "gotchas")
    repo.store("Invoices", "PDFs are rendered nightly.", "modules/billing")
    return repo


def ask(repo, task, files=(), limit=10):
    return context_for(repo.memory, repo.memory.view(), task, files, limit)


def reasons(repo, task, files=(), limit=10):
    return {one.served.entry.title: one.why for one in ask(repo, task, files, limit).entries}


def titles(repo, task, files=(), limit=10):
    return list(reasons(repo, task, files, limit))


def by_title(repo):
    return {served.entry.title: served for served in repo.memory.view().entries.values()}


def link(repo, source, kind, target, weight=0.8):
    entries = by_title(repo)
    add_link(repo.memory, AGENT, entries[source].id, entries[target].id, kind, weight)


def test_a_gotcha_comes_along_with_its_subject(shop):
    link(shop, "Clean build", "gotcha_for", "Reducers")
    assert list(reasons(shop, "add a cart reducer").items()) == [
        ("Reducers", "Mentions reducers, cart"),
        ("Clean build", "A gotcha for “Reducers”"),
    ]


def test_activation_goes_two_hops_and_weakens(shop):
    shop.store("Fonts", "Only Inter is licensed.")
    link(shop, "Reducers", "requires", "Clean build", 1)
    link(shop, "Clean build", "requires", "Invoices", 1)
    link(shop, "Invoices", "requires", "Fonts", 1)
    context = ask(shop, "cart")
    assert titles(shop, "cart") == ["Reducers", "Clean build", "Invoices"]
    assert 1 == context.entries[0].activation > context.entries[1].activation
    assert ask(shop, "cart", limit=1).activation.keys() == context.activation.keys()


def test_a_heavier_link_carries_more(shop):
    link(shop, "Reducers", "uses", "Clean build", 0.4)
    link(shop, "Reducers", "uses", "Invoices", 0.9)
    assert titles(shop, "cart") == ["Reducers", "Invoices", "Clean build"]


def test_an_inferred_edge_carries_too(repo):
    repo.commit({"x.py": "pass\n"})
    repo.store("Cart", "It is cleared at midnight.", sources=["x.py"])
    repo.store("Money", "Amounts are cents.", sources=["x.py"])
    assert reasons(repo, "cart")["Money"] == "Close to “Cart”: both cite x.py"


def test_a_successor_takes_the_place_of_what_it_supersedes(shop):
    link(shop, "Clean build", "supersedes", "Reducers", 0.1)
    link(shop, "Invoices", "supersedes", "Clean build", 0.1)
    assert titles(shop, "cart") == ["Invoices", "Clean build", "Reducers"]
    assert reasons(shop, "cart")["Invoices"] == "Supersedes “Clean build”"


def test_entries_that_supersede_each_other_are_both_served(shop):
    link(shop, "Invoices", "supersedes", "Reducers")
    link(shop, "Reducers", "supersedes", "Invoices")
    assert set(titles(shop, "cart")) == {"Invoices", "Reducers"}


def test_between_equal_matches_trust_and_freshness_decide(repo):
    repo.commit({"gone.py": "pass\n"})
    repo.store("Alpha", "Refund quince.", sources=["gone.py"])
    repo.store("Beta", "Refund damson.")
    repo.add("Gamma", "Refund medlar.")
    (repo.root / "gone.py").unlink()
    assert titles(repo, "refund") == ["Gamma", "Beta", "Alpha"]


def test_an_entry_of_little_confidence_is_neither_served_nor_followed(shop):
    link(shop, "Clean build", "gotcha_for", "Reducers")
    shop.memory = Memory(shop.root, clock=lambda: times.now() + timedelta(days=400))
    assert titles(shop, "cart") == []
    assert titles(shop, "generated output") == ["Clean build"]


@pytest.fixture
def cited(repo):
    repo.commit({"src/shop/cart.py": "pass\n", "src/shop/tax.py": "pass\n", "web/a.css": "\n"})
    repo.store("File", "One.", sources=["src/shop/cart.py:1"])
    repo.store("Folder", "Two.", sources=["src/shop"])
    repo.store("Glob", "Three.", sources=["*.py"])
    repo.store("Elsewhere", "Four.", sources=["web/a.css"])
    return repo


@pytest.mark.parametrize(
    "path",
    ["src/shop/cart.py", "./src/shop/cart.py:7", "src\\shop\\cart.py", "{}/src/shop/cart.py"],
)
def test_files_alone_bring_what_cites_them_the_nearest_first(cited, path):
    assert list(reasons(cited, "", [path.format(cited.root)]).items()) == [
        ("File", "Cites src/shop/cart.py, which is in hand"),
        ("Folder", "Cites src/shop, which covers src/shop/cart.py"),
        ("Glob", "Cites *.py, which covers src/shop/cart.py"),
    ]


def test_a_folder_in_hand_brings_what_is_within(cited):
    assert reasons(cited, "", ["web/"]) == {"Elsewhere": "Cites web/a.css, which is within web"}


def test_files_that_no_entry_can_cite_are_passed_over(cited, tmp_path):
    assert titles(cited, "", [str(tmp_path / "cart.py"), "../x.py", " ", "a\0b", "x" * 9999]) == []


def test_a_file_in_hand_settles_a_tie_and_its_name_is_a_clue(shop):
    shop.commit({"b.py": "pass\n"})
    shop.store("Alpha", "Refund quince.")
    shop.store("Beta", "Refund damson.", sources=["b.py"])
    assert titles(shop, "refund", ["b.py"])[:2] == ["Beta", "Alpha"]
    assert titles(shop, "", ["app/CartReducer.kt"]) == ["Reducers"]


def test_preferences_fill_spare_room_and_are_never_lost(shop):
    shop.add("Tone", "Be brief.", "preferences")
    shop.store("Role", "Works on payments.", "user")

    def served(task, limit):
        context = ask(shop, task, limit=limit)
        return titles(shop, task, limit=limit), [s.entry.title for s in context.preferences]

    assert served("cart", 5) == (["Reducers", "Tone", "Role"], [])
    assert served("cart", 2) == (["Reducers", "Tone"], ["Role"])
    assert served("payments", 1) == (["Role"], ["Tone"])
    assert served("knitting socks", 5) == (["Tone", "Role"], [])


def test_use_strengthens_a_link_but_never_breaks_silence(shop):
    link(shop, "Reducers", "uses", "Clean build", 0.8)
    link(shop, "Reducers", "uses", "Invoices", 0.75)
    assert titles(shop, "cart") == ["Reducers", "Clean build", "Invoices"]
    entries, revisions = by_title(shop), shop.revisions()
    note_read(shop.memory, "agent", "memory_context", [entries["Reducers"], entries["Invoices"]])
    assert titles(shop, "cart") == ["Reducers", "Invoices", "Clean build"]
    assert titles(shop, "knitting socks") == []
    assert shop.revisions() == revisions


def test_the_half_life_is_the_one_configured(shop):
    link(shop, "Clean build", "gotcha_for", "Reducers")
    memory = Memory(shop.root, clock=lambda: times.now() + timedelta(days=60))
    view = memory.view()

    def gotcha(days):
        configured = replace(view, config=replace(view.config, edge_half_life_days=days))
        return context_for(memory, configured, "cart").entries[1].activation

    assert gotcha(0) > gotcha(30) > gotcha(1) > 0


def test_a_new_link_counts_at_once(shop):
    assert titles(shop, "cart") == titles(shop, "reducer") == ["Reducers"]
    link(shop, "Reducers", "uses", "Invoices")
    assert titles(shop, "cart") == ["Reducers", "Invoices"]


def test_threads_get_one_answer_and_nothing_is_recorded(shop):
    link(shop, "Clean build", "gotcha_for", "Reducers")
    view, before = shop.memory.view(), files_below(shop.root / ".memory")
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: context_for(shop.memory, view, "cart"), range(12))
        assert {tuple(one.why for one in answer.entries) for answer in answers} == {
            ("Mentions cart", "A gotcha for “Reducers”")
        }
    assert files_below(shop.root / ".memory") == before


def test_asking_a_repository_with_no_memory_creates_none(repo):
    assert titles(repo, "cart", ["README.md"]) == []
    assert not (repo.root / ".memory").exists()
