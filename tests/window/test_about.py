"""About, from the keyboard."""

from memviz.gui.dialogs import about


def test_return_closes_about_and_its_licences(user, tmp_path, monkeypatch):
    notices = tmp_path / "notices.txt"
    notices.write_text("Copyright")
    monkeypatch.setattr(about, "NOTICES", notices)
    user.menu("Help", "About")
    user.press("Return")
    assert user.front is user.window
    user.menu("Help", "About")
    user.click("Third-party licences")
    user.press("Return")
    assert user.front is user.window
