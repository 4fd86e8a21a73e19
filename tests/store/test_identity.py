import json
import stat
import threading

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import null

from memviz.model.errors import Refusal
from memviz.model.signing import public_name
from memviz.store import keychain
from memviz.store.identity import Identity
from tests.repository import Repository, edit, files_below


class Ring(KeyringBackend):
    priority = 0

    def __init__(self):
        super().__init__()
        self.secrets = {}
        self.answering = threading.Event()
        self.answering.set()

    def get_password(self, service, username):
        self.answering.wait()
        return self.secrets.get((service, username))

    def set_password(self, service, username, password):
        self.answering.wait()
        self.secrets[service, username] = password


@pytest.fixture
def ring():
    earlier, ring = keyring.get_keyring(), Ring()
    keyring.set_keyring(ring)
    yield ring
    ring.answering.set()
    keyring.set_keyring(earlier)


@pytest.fixture
def stall(ring, monkeypatch):
    def begin():
        monkeypatch.setattr(keychain, "DEADLINE", 0.01)
        ring.answering.clear()

    return begin


def key_of(folder):
    return public_name(Identity(folder).signing_key())


def holder(folder):
    return json.loads((folder / "device.json").read_text())["holder"]


def test_the_secret_goes_to_the_keyring_and_no_file(ring, tmp_path):
    name = key_of(tmp_path)
    secret = ring.secrets["memviz", name].encode()
    assert not any(secret in data for data in files_below(tmp_path).values())
    assert (key_of(tmp_path), holder(tmp_path)) == (name, "keyring")


@pytest.mark.posix
def test_with_no_keyring_the_secret_is_in_an_owner_only_file(tmp_path):
    name = key_of(tmp_path)
    assert stat.S_IMODE((tmp_path / f"keys/{name}.secret").stat().st_mode) == 0o600
    assert stat.S_IMODE((tmp_path / "keys").stat().st_mode) == 0o700
    assert (key_of(tmp_path), holder(tmp_path)) == (name, "file")


def test_a_keyring_that_keeps_nothing_is_not_relied_on(ring, tmp_path):
    keyring.set_keyring(null.Keyring())
    assert key_of(tmp_path) == key_of(tmp_path)


def test_a_keyring_that_stalls_at_first_use_is_passed_over(stall, tmp_path):
    stall()
    assert key_of(tmp_path) == key_of(tmp_path)
    assert holder(tmp_path) == "file"


def test_a_stalled_keyring_stops_writing_but_not_reading_and_mints_nothing(stall, repo, home):
    entry = repo.add("Money", "Amounts are cents.")
    before = files_below(home)
    stall()
    assert repo.get(entry).confirmed
    with pytest.raises(Refusal, match="did not answer"):
        Repository(repo.root, git=False).store("Later", "Text.")
    edit(repo.file(entry), "cents", "euros")
    assert repo.content(entry) == "Amounts are euros."
    assert files_below(home) == before


def test_confirmations_outlive_a_lost_key(ring, repo, home):
    entry = repo.add("Money", "Amounts are cents.")
    ring.secrets.clear()
    with pytest.raises(Refusal, match=r"delete .*device\.json"):
        key_of(home / "memviz")
    (home / "memviz/device.json").unlink()
    Repository(repo.root, git=False).store("Later", "Text.")
    assert len({revision.key for revision in repo.revisions()}) == 2
    assert repo.get(entry).confirmed


@pytest.mark.parametrize("text", ["", "[]", '{"key": "gone", "holder": "file"}'])
def test_a_damaged_device_file_is_not_replaced(tmp_path, text):
    (tmp_path / "device.json").write_text(text)
    with pytest.raises(Refusal, match="missing or damaged"):
        key_of(tmp_path)
    assert (tmp_path / "device.json").read_text() == text
