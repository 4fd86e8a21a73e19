import os
import shlex
import shutil
import stat
import subprocess
import sys

import pytest

from memviz.model.errors import Refusal
from memviz.store.endpoint import EndpointSettings
from tests.agents import MEMVIZ
from tests.repository import files_below

SECRET_SERVICE = all(map(shutil.which, ("dbus-run-session", "gnome-keyring-daemon")))
REQUIRED = sys.platform == "linux" and "CI" in os.environ


@pytest.mark.posix
def test_with_no_keyring_it_is_in_an_owner_only_file(repo, home):
    token = EndpointSettings(repo.root).token()
    (holder,) = (name for name, data in files_below(home).items() if token.encode() in data)
    assert stat.S_IMODE((home / holder).stat().st_mode) == 0o600
    assert EndpointSettings(repo.root).token() == token


@pytest.mark.parametrize("damage", ["", "[1]", '{"sha256": 5}', '{"token": "other"}'])
def test_a_damaged_record_admits_nobody_until_a_rotation(repo, home, damage):
    settings = EndpointSettings(repo.root)
    token = settings.token()
    next(home.rglob("token.json")).write_text(damage)
    assert not any(map(settings.admits, (token.encode(), b"", b"other")))
    with pytest.raises(Refusal, match="--rotate"):
        settings.token()
    assert settings.admits(settings.rotate_token().encode())


@pytest.mark.skipif(not (SECRET_SERVICE or REQUIRED), reason="needs gnome-keyring and dbus")
def test_it_is_kept_in_a_real_secret_service(repo, home, tmp_path_factory):
    environment = {name: os.environ[name] for name in ("PATH", "HOME", "MEMVIZ_HOME")}
    environment["XDG_RUNTIME_DIR"] = str(tmp_path_factory.mktemp("run"))
    stored = (
        "import secretstorage as s; "
        "(item,) = s.search_items(s.dbus_init(), {'service': 'memviz'}); "
        "print(item.get_secret().decode())"
    )
    token = shlex.join([*MEMVIZ, "token"])
    # The daemon ends with the bus, and that with the script.
    script = f"""
        printf scratch | gnome-keyring-daemon --unlock --components=secrets >/dev/null
        gnome-keyring-daemon --start --components=secrets >/dev/null
        {token}; {token}; {token} --rotate; {shlex.join([sys.executable, "-c", stored])}
    """
    done = subprocess.run(
        ["dbus-run-session", "--", "sh", "-ec", script],
        cwd=repo.root,
        env=environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    first, again, rotated, in_keyring = done.stdout.split()
    assert first == again != rotated == in_keyring
    assert not any(rotated.encode() in data for data in files_below(home).values())

    # Out here no keyring answers: the token still works, and is not replaced.
    settings = EndpointSettings(repo.root)
    with pytest.raises(Refusal, match="did not answer"):
        settings.token()
    assert (settings.admits(rotated.encode()), settings.admits(first.encode())) == (True, False)
