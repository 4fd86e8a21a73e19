import pytest

from memviz.actions.demo import build_demo
from memviz.actions.memory import Memory
from memviz.gui.text_views import DiffView
from memviz.gui.theme import theme
from memviz.review.queue import review_queue
from tests.window.user import formatted

LIMITS = "class Limits:\n    LINES = {}\n    PAGES = {}\n    USERS = {}\n"


@pytest.fixture
def stale(repo):
    """Three stale entries by title, in the order of the queue."""
    repo.commit({"limits.py": LIMITS.format(11, 22, 33)})
    ids = {
        name: repo.store(name, f"`{name.upper()}` is {value}.", sources=["limits.py"])
        for name, value in (("Lines", 11), ("Pages", 22), ("Users", 33))
    }
    repo.store("Guess", "Builds are slow.")
    repo.commit({"limits.py": LIMITS.format(44, 55, 66)}, "Raise the limits")
    return ids


@pytest.fixture
def user(launch, repo, stale):
    return launch(repo.root, view="review")


def queue(user):
    return [row.title for row in user.window.review.list.rows]


def card(user):
    return [served.entry.title for served in user.session.selected]


def test_the_card_has_the_claim_the_coloured_change_and_its_commit(user):
    shown = user.reads()
    for text in "1 of 3", "LINES is 11.", "LINES = 44", "Raise the limits", "Suggested correction":
        assert text in shown
    (diff,) = (view for view in user.window.review.findChildren(DiffView) if view.isVisible())
    inks = {text: style.foreground().color().name() for text, style in formatted(diff)}
    assert inks["class"] == theme().ink(theme().colours.conflict)


def test_each_verdict_is_one_key_and_turns_up_the_next_card(user, repo, stale):
    user.press("Return")
    assert (repo.content(stale["Lines"]), card(user)) == ("`LINES` is 44.", ["Pages"])
    user.press("C")
    assert (repo.get(stale["Pages"]).confirmed, card(user)) == (True, ["Users"])
    user.press("Del")
    assert repo.get(stale["Users"]).record.deleted
    assert "Nothing to review" in user.reads()
    user.press("Ctrl+Z", "Ctrl+Z")
    assert (queue(user), card(user)) == (["Pages", "Users"], ["Pages"])


def test_keys_pressed_faster_than_the_disk_each_meet_their_own_card(user, repo, stale):
    user.press("Del", "Return", "C", "Del", wait=False)
    user.wait()
    view = repo.view()
    assert list(view.trash) == [stale["Lines"]]
    assert view.find(stale["Pages"]).entry.content == "`PAGES` is 55."
    assert view.find(stale["Users"]).confirmed


def test_correcting_goes_on_to_the_next_card(user, repo, stale):
    user.press("Down", "E")
    user.type("There is no limit.", into=user.front.content)
    user.press("Ctrl+Return")
    assert (repo.content(stale["Pages"]), card(user)) == ("There is no limit.", ["Users"])


def test_later_puts_a_card_last_and_writes_nothing(user, repo):
    before = repo.packs()
    user.press("L")
    assert (queue(user), card(user)) == (["Pages", "Users", "Lines"], ["Pages"])
    user.press("Ctrl+1", "Ctrl+3")
    assert (queue(user)[-1], repo.packs()) == ("Lines", before)


def test_one_verdict_for_many_is_undone_as_one(user, repo):
    user.press("Ctrl+A")
    user.click("Use 3 suggestions")
    assert all(served.freshness == "fresh" for served in repo.view().entries.values())
    user.press("Ctrl+Z")
    assert queue(user) == ["Lines", "Pages", "Users"]


def test_the_order_holds_while_agents_read_and_follows_them_on_return(user, repo, stale):
    repo.memory.store.note_access([stale["Users"]])
    user.press("F5")
    assert queue(user) == ["Lines", "Pages", "Users"]
    user.press("Ctrl+1", "Ctrl+3")
    assert queue(user) == ["Users", "Lines", "Pages"]


def test_plain_inferences_come_on_request_and_search_narrows_the_queue(user):
    user.window.review.routine.click()
    assert queue(user)[-1] == "Guess"
    user.press("Ctrl+K")
    user.type("pages")
    user.until(lambda: queue(user) == card(user) == ["Pages"])


def test_the_inspector_offers_the_suggestion_too(user, repo, stale):
    user.press("Ctrl+2")
    user.click_row("Users")
    user.click("Use suggestion")
    assert repo.content(stale["Users"]) == "`USERS` is 66."


def test_the_demos_whole_queue_is_cleared_by_keyboard(launch, tmp_path):
    root = build_demo(tmp_path / "shop")
    user = launch(root)
    user.press("Ctrl+3")
    waiting = len(queue(user))
    assert waiting >= 20
    for _ in range(2 * waiting):
        if not queue(user):
            break
        (served,) = user.session.selected
        if "Resolve…" in user.buttons():
            user.press("Return")
            user.press("A" if "Accept" in user.buttons() else "2")
        else:
            user.press(
                "Return" if served.suggestion else "Del" if served.freshness == "broken" else "C"
            )
    view = Memory(root).view()
    assert "Nothing to review" in user.reads()
    assert (view.conflicts, [i for i in review_queue(view.entries) if not i.routine]) == ((), [])


def test_visiting_it_leaves_a_small_window_its_size(user):
    user.window.resize(1024, 640)
    user.press("Ctrl+3", "Ctrl+1")
    assert user.window.width() == 1024


def test_undoing_a_bulk_verdict_selects_a_single_card(user):
    user.press("Ctrl+A", "Del", "Ctrl+Z")
    assert (len(queue(user)), card(user)) == (3, ["Lines"])


def test_a_bulk_verdict_leaves_conflicts_out_and_says_so(user, repo):
    mine = repo.add("Money", "Cents.")
    repo.store("Money", "Floats.")
    user.until(lambda: "Money" in queue(user))
    user.press("Ctrl+A")
    assert "It leaves out 1 conflict" in user.reads()
    user.press("Del")
    assert (queue(user), mine in repo.view().entries) == (["Money"], True)
