"""A scratch home and repositories, and the command line run in them."""

import os
import subprocess
import sys
from pathlib import Path

MEMVIZ = sys.executable, "-m", "memviz"


def enter_home(home: Path) -> None:
    """From here on, this process and its children see none of the user's settings or keys."""
    home.mkdir(parents=True)
    (home / ".gitconfig").write_text(
        "[user]\nname = Soak\nemail = soak@example.com\n[init]\ndefaultBranch = main\n"
    )
    for name in list(os.environ):
        if name.startswith(("XDG_", "GIT_")):
            del os.environ[name]
    os.environ.update(
        HOME=str(home),
        MEMVIZ_HOME=str(home / "memviz"),
        GIT_CONFIG_NOSYSTEM="1",
        PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring",
        PYTHONPATH=str(Path(__file__).parent.parent),
        QT_QPA_PLATFORM="offscreen",
    )


def git(root: Path, *arguments: str | Path) -> None:
    subprocess.run(["git", "-C", root, *arguments], check=True, stdout=subprocess.DEVNULL)


def commit(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    git(root, "add", *files)
    git(root, "commit", "-qm", "Change")
