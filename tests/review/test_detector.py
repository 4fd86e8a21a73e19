import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import networkx as nx
import pytest

from memviz.model.conflict import ConflictType
from memviz.model.progress import Cancelled
from memviz.recall import cache
from memviz.recall.search import SearchIndex
from memviz.review import keyed_rows, neighbours, rules
from memviz.review.comparisons import Clash
from memviz.review.detector import Detector
from tests.recall.samples import entry
from tests.review.test_rules import PAIRS as LABELLED

FILES = "clashes.sqlite", "words.sqlite"


def store(*entries):
    return {each.id: each for each in entries}


ENTRIES = store(
    entry("a", "The ferry feed is polled every 30 seconds.", title="Ferry feed"),
    entry("b", "We poll the ferry feed every 2 minutes.", title="Polling"),
    entry("c", "Never cache a boarding pass.", title="Passes"),
    entry("d", "Boarding passes must not be cached.", title="Caching"),
    entry("e", "The quokka mascot lives in the footer.", title="Mascot"),
)
PAIRS = [("a", "b"), ("c", "d")]


def detector():
    return Detector(SearchIndex())


def pairs(entries, folder, using=None):
    return [clash.entries for clash in (using or detector()).clashes(entries, folder)]


def without(*ids):
    return {id: each for id, each in ENTRIES.items() if id not in ids}


@pytest.fixture
def compared(monkeypatch):
    """The pairs of texts that reach the rules."""
    seen, compare = [], rules.compare

    def spy(one, other):
        seen.append((one.wording, other.wording))
        return compare(one, other)

    monkeypatch.setattr(rules, "compare", spy)
    return seen


def test_clashes_come_with_reasons_and_marks_from_memory_and_from_the_file(tmp_path):
    reason = "These two give different times for the same thing"
    expected = (
        Clash(ConflictType.CONTRADICTION, ("a", "b"), reason, (((31, 41),), ((29, 38),))),
        Clash(ConflictType.DUPLICATE, ("c", "d"), "These two say the same thing", ((), ())),
    )
    for folder in None, tmp_path, tmp_path:
        assert detector().clashes(ENTRIES, folder) == expected


def test_only_a_changed_text_is_compared_again_even_by_another_process(tmp_path, compared):
    pairs(ENTRIES, tmp_path)
    compared.clear()
    assert pairs(ENTRIES | store(replace(ENTRIES["a"], importance=1)), tmp_path) == PAIRS
    assert compared == []
    new = entry("f", "The ferry feed is never polled.")
    pairs(ENTRIES | store(new), tmp_path)
    assert len(compared) == 2
    assert all("the ferry feed is never polled" in pair for pair in compared)


def test_a_clash_ends_with_an_edit_or_a_deletion_and_returns_with_the_text(tmp_path):
    warm = detector()
    assert pairs(ENTRIES, tmp_path, warm) == PAIRS
    edited = replace(ENTRIES["b"], content="The timetable is fetched at start.")
    assert pairs(ENTRIES | store(edited), tmp_path, warm) == [("c", "d")]
    assert pairs(without("c"), tmp_path, warm) == [("a", "b")]
    assert pairs(ENTRIES, tmp_path, warm) == PAIRS


def alike(chance, id):
    """From so few words that an entry has more near neighbours than it keeps."""
    one, two, three = chance.sample(["ferry", "ticket", "cabin", "deck", "crew", "harbour"], 3)
    forms = (
        f"Check the {one} {two} before the {three}.",
        f"The {one} {two} timeout is {chance.choice([30, 60])} seconds.",
        f"{chance.choice(['Never', 'Always'])} cache the {one} {two}.",
    )
    return entry(id, " ".join(chance.sample(forms, chance.randint(1, 3))), title=three)


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_changes_and_who_saw_them_make_no_difference(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(neighbours, "_SPARE_ROWS", -200)
    monkeypatch.setattr(keyed_rows, "_MOST_RECENT", 50)
    chance, processes = random.Random(seed), [detector(), detector()]
    entries = store(*(alike(chance, f"n{at}") for at in range(60)))
    for step in range(1, 61):
        earlier, id = entries, f"n{chance.randrange(90)}"
        entries = {i: e for i, e in entries.items() if i != id}
        if chance.random() < 0.7:
            entries[id] = alike(chance, id)
        found = chance.choice(processes).clashes(entries, tmp_path)
        if step % 7 == 0:
            chance.choice(processes).clashes(earlier, tmp_path)
        if step % 10 == 0:
            assert len(found) > 20
            assert found == detector().clashes(entries, None)


def test_nearly_all_that_the_rules_would_find_is_found_among_hundreds():
    entries, clashing = {}, set()
    for at, (_, texts) in enumerate(LABELLED):
        one = entry(f"{at}a", texts[1], title=texts[0])
        other = entry(f"{at}b", texts[3], title=texts[2])
        entries |= store(one, other)
        if rules.compare(rules.read(*one.text), rules.read(*other.text)):
            clashing.add((one.id, other.id))
    assert len(clashing) > 200
    assert len(clashing - set(pairs(entries, None))) <= len(clashing) // 100


def test_a_sentence_that_many_entries_share_hides_no_clash():
    footer = "Imported from the old wiki, which nobody must edit."
    crowd = store(*(entry(f"n{at}", f"Note q{at}x. {footer}") for at in range(40)))
    polled = (replace(ENTRIES[id], content=f"{ENTRIES[id].content} {footer}") for id in "ab")
    assert ("a", "b") in pairs(crowd | store(*polled), None)


def test_long_entries_cost_a_dozen_comparisons_each_however_many_claims_they_share(compared):
    def said(one, other):
        return f"The `feed_{min(one, other)}_{max(one, other)}` waits {one + 2} seconds."

    everyone = range(40)
    long = (entry(f"n{at}", " ".join(said(at, other) for other in everyone)) for at in everyone)
    pairs(store(*long), None)
    assert 6 * 40 <= len(compared) <= 12 * 40


def test_claims_that_agree_do_not_crowd_out_those_that_differ():
    texts = "The upload request timeout is 30 seconds.", "Upload timeout is 60 seconds."
    said = (f"{texts[at % 2]} See q{at}x." for at in range(12))
    entries = store(*(entry(f"n{at}", text, title="Uploads") for at, text in enumerate(said)))
    found = detector().clashes(entries, None)
    disputed = {i for c in found if c.type is ConflictType.CONTRADICTION for i in c.entries}
    assert disputed == entries.keys()


def test_a_ban_meets_every_use_however_long():
    uses = (
        entry(f"n{at}", f"The billing worker q{at}x uses Redis for invoice totals.")
        for at in range(9)
    )
    found = pairs(store(entry("ban", "Never use Redis.", title="Redis"), *uses), None)
    assert [one for one, _ in found].count("ban") == 9


@pytest.mark.parametrize("table", ["near", "chosen"])
@pytest.mark.parametrize("column", ["entry", "other"])
def test_a_neighbour_that_is_no_entry_is_noticed(tmp_path, table, column):
    crowd = store(
        *(entry(f"n{at}", f"The ferry feed is polled every {at + 2} hours.") for at in range(20))
    )
    pairs(crowd, tmp_path)
    execute(
        tmp_path / "clashes.sqlite", f"UPDATE {table} SET {column} = 'nobody' WHERE {column} = 'n3'"
    )
    later = dict(list(crowd.items())[2:]) | store(ENTRIES["a"])
    assert {i for pair in pairs(later, tmp_path) for i in pair} <= later.keys()


def test_the_words_of_a_deleted_note_leave_though_notes_are_not_compared(tmp_path):
    search, lasting = SearchIndex(), without("e")
    Detector(search).clashes(lasting, tmp_path)
    search.follow(ENTRIES, tmp_path)
    assert b"uokka" in (tmp_path / "words.sqlite").read_bytes()
    pairs(lasting, tmp_path)
    assert b"uokka" not in (tmp_path / "words.sqlite").read_bytes()


def test_a_rare_word_finds_its_partner_where_the_rest_are_too_common_to_follow(monkeypatch):
    monkeypatch.setattr(keyed_rows, "_LONG", 10)
    monkeypatch.setattr(keyed_rows, "_SAMPLE", 2)
    text = "The `feed_{}` poll timeout is {} seconds.".format
    crowd = store(*(entry(f"n{at:02}", text(at, 30)) for at in range(60)))
    assert pairs(crowd | store(entry("z", text(7, 45))), None) == [("n07", "z")]


def test_a_crowd_of_copies_costs_a_few_comparisons_each_and_stays_joined(compared):
    crowd = store(*(replace(ENTRIES["c"], id=f"n{at:03}") for at in range(300)))
    warm = detector()
    found = pairs(crowd, None, warm)
    assert len(compared) <= 5 * len(crowd)
    assert [len(group) for group in nx.connected_components(nx.Graph(found))] == [300]
    rest = dict(list(crowd.items())[20:])
    found = pairs(rest, None, warm)
    assert [len(group) for group in nx.connected_components(nx.Graph(found))] == [280]


def test_the_words_of_a_deleted_entry_leave_the_files(tmp_path):
    def on_disk():
        return b"".join(file.read_bytes() for file in tmp_path.iterdir())

    pairs(ENTRIES, tmp_path)
    assert b"uokka" in on_disk()
    pairs(without("e"), tmp_path)
    assert b"uokka" not in on_disk()


def execute(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_bytes(
            path.read_bytes().replace(b"CREATE TABLE", b"CREATE \x9cABLE")
        ),
        lambda path: execute(path, "DROP TABLE seal"),
    ],
)
def test_a_lost_or_damaged_file_is_rebuilt(tmp_path, compared, name, harm):
    pairs(without("b"), tmp_path)
    harm(tmp_path / name)
    assert pairs(ENTRIES, tmp_path) == PAIRS
    compared.clear()
    assert (pairs(ENTRIES, tmp_path), compared) == (PAIRS, [])


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("clashes.sqlite", "UPDATE clashes SET json = '[1'"),
        ("clashes.sqlite", "UPDATE clashes SET other = 'nobody'"),
        ("clashes.sqlite", "UPDATE compared SET gists = x'010000000000000009000000'"),
        ("clashes.sqlite", "UPDATE compared SET gists = 'many'"),
        ("words.sqlite", "UPDATE entries SET size = 'wide'"),
    ],
)
def test_damage_inside_a_value_is_noticed(tmp_path, name, statement):
    pairs(without("b"), tmp_path)
    execute(tmp_path / name, statement)
    assert pairs(ENTRIES, tmp_path) == PAIRS


def test_a_file_that_came_with_a_clone_is_not_believed(tmp_path):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    origin.mkdir()
    pairs(ENTRIES, origin)
    execute(origin / "clashes.sqlite", "DELETE FROM clashes")
    shutil.copytree(origin, clone)
    assert (pairs(ENTRIES, origin), pairs(ENTRIES, clone)) == ([], PAIRS)


def test_new_rules_start_afresh(tmp_path, monkeypatch):
    pairs(ENTRIES, tmp_path)
    execute(tmp_path / "clashes.sqlite", "DELETE FROM clashes")
    monkeypatch.setattr(rules, "version", lambda: "next")
    assert pairs(ENTRIES, tmp_path) == PAIRS


@pytest.mark.posix
def test_a_symbolic_link_is_not_written_through(tmp_path):
    target, folder = tmp_path / "precious", tmp_path / "local"
    target.touch()
    folder.mkdir()
    (folder / "words.sqlite").symlink_to(target)
    assert pairs(ENTRIES, folder) == PAIRS
    assert target.read_bytes() == b""


def test_a_missing_folder_is_not_created_but_is_used_once_it_exists(tmp_path):
    warm, folder = detector(), tmp_path / "local"
    assert pairs(ENTRIES, folder, warm) == PAIRS
    folder.mkdir()
    pairs(without("e"), folder, warm)
    assert tuple(sorted(file.name for file in folder.iterdir())) == FILES


@pytest.mark.parametrize("limit", ["query_only = ON", "max_page_count = 2"])
def test_a_read_only_or_full_disk_leaves_the_work_to_memory(tmp_path, monkeypatch, compared, limit):
    connect = sqlite3.connect

    def limited(path, **options):
        db = connect(path, **options)
        if path != ":memory:":
            db.execute(f"PRAGMA {limit}")
        return db

    monkeypatch.setattr(sqlite3, "connect", limited)
    warm = detector()
    assert pairs(ENTRIES, tmp_path, warm) == PAIRS
    compared.clear()
    assert (pairs(without("e"), tmp_path, warm), compared) == (PAIRS, [])


def test_a_file_that_another_process_holds_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_PATIENCE_SECONDS", 0)
    pairs(without("b"), tmp_path)
    with closing(sqlite3.connect(tmp_path / "clashes.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert pairs(ENTRIES, tmp_path) == PAIRS
    assert (tmp_path / "clashes.sqlite").exists()


def test_callers_with_different_entries_each_get_their_own_answer(tmp_path):
    shared = detector()
    views = [(ENTRIES, PAIRS), (without("a"), PAIRS[1:]), (without("d"), PAIRS[:1])] * 8
    with ThreadPoolExecutor(4) as pool:
        jobs = [
            pool.submit(pairs, entries, tmp_path, shared if at % 2 else None)
            for at, (entries, _) in enumerate(views)
        ]
    assert [job.result() for job in jobs] == [expected for _, expected in views]


def test_cancelled_work_is_done_the_next_time(tmp_path):
    def cancel(label, done, total):
        if label == "Comparing entries" and done == 1:
            raise Cancelled

    warm = detector()
    with pytest.raises(Cancelled):
        warm.clashes(ENTRIES, tmp_path, cancel)
    assert pairs(ENTRIES, tmp_path, warm) == PAIRS
