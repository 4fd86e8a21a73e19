import threading

from memviz.actions.settings import all_settings
from memviz.gui.dialogs import settings_meaning
from memviz.gui.dialogs.settings import open_settings
from tests.models import serving, write_model


def settings(user, page):
    open_settings(user.session, user.window, page=page)
    user.wait()
    return user.front


def switch(user, page):
    page.switch.setFocus()
    user.press("Space")


def test_a_bad_folder_is_refused_and_a_good_one_switches_it_on(user, repo, tmp_path):
    page = settings(user, "search").meaning
    assert "has not been downloaded" in user.reads()
    switch(user, page)
    user.type(str(tmp_path / "model"), page.model)
    user.click("Save")
    assert "There is no folder" in user.reads()
    assert all_settings(repo.memory)["semantic"] is False
    write_model(tmp_path / "model")
    user.click("Save")
    assert all_settings(repo.memory)["semantic"] is True
    assert (repo.memory.store.layout().local / "vectors.sqlite").exists()


def test_a_named_model_is_downloaded_when_asked_for(user, tmp_path, monkeypatch):
    with serving(write_model(tmp_path / "served"), monkeypatch) as requests:
        page = settings(user, "search").meaning
        user.type("tiny/words", page.model)
        user.wait()
        assert requests == []
        user.click("Download")
        assert "The model is on this computer." in user.reads()
        assert page.download.isHidden()
    user.click("Cancel")


def test_a_download_shows_progress_and_can_be_stopped(user, repo, monkeypatch):
    def endless(model, progress):
        while not given_up.wait(0.01):
            progress("Downloading", 30, 90)

    given_up = threading.Event()
    monkeypatch.setattr(settings_meaning, "prepare_model", endless)
    page = settings(user, "search").meaning
    switch(user, page)
    try:
        user.press("Return", wait=False)
        user.until(lambda: "30 of 90 MB" in page.state.text())
        user.click("Stop")
    finally:
        given_up.set()
    assert "has not been downloaded" in user.reads()
    assert all_settings(repo.memory)["semantic"] is False
    user.click("Cancel")


def test_storage_settings_are_checked_and_saved(user, repo):
    dialog = settings(user, "storage")
    user.type("soon", dialog.fields["trash_days"])
    user.type("3", dialog.fields["backups"])
    user.type("2.5", dialog.fields["ephemeral_mb"])
    user.click("Save")
    assert "“Keep the trash for” is “soon”" in user.reads()
    user.type("30")
    user.click("Save")
    saved = all_settings(repo.memory)
    assert [saved[key] for key in ("trash_days", "backups", "ephemeral_mb")] == [30, 3, 2.5]
