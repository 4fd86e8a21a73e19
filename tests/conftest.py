import locale
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.repository import Repository
from tests.team import Hub

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_configure(config):
    if locale.getpreferredencoding(False).lower() != "utf-8":
        raise pytest.UsageError("The tests write their samples as UTF-8. Set PYTHONUTF8=1.")
    config.addinivalue_line("markers", "posix: needs modes, links, signals or a shell")


def pytest_runtest_setup(item):
    if sys.platform == "win32" and item.get_closest_marker("posix"):
        pytest.skip("needs modes, links, signals or a shell")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch home, so that no test sees the settings, keys or git identity of a real one."""
    folder = tmp_path_factory.mktemp("home")
    (folder / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
    )
    for name in list(os.environ):
        if name.startswith(("XDG_", "GIT_")) or name in ("EDITOR", "VISUAL"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    # Windows finds these by asking the system, whatever the home is.
    monkeypatch.setenv("WIN_PD_OVERRIDE_APPDATA", str(folder / "Roaming"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(folder / "Local"))
    # Git for Windows converts line ends there, and Apple's names the keychain.
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("MEMVIZ_HOME", str(folder / "memviz"))
    return folder


@pytest.fixture
def repo(tmp_path, home):
    repository = Repository(tmp_path / "shop café")
    repository.commit({"README.md": "# Shop\n"}, "Start")
    return repository


@pytest.fixture
def hub(repo):
    return Hub(repo)
