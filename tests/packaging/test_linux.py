"""What the tarball tells its user to do."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LINUX = ROOT / "packaging/linux"


@pytest.mark.skipif(sys.platform != "linux", reason="The steps use GNU install")
def test_the_readme_puts_memviz_on_the_path_and_in_the_menu(tmp_path):
    unpacked, home = tmp_path / "my apps", tmp_path / "newcomer"
    unpacked.mkdir()
    (unpacked / "memviz").touch()
    for file in LINUX / "memviz.desktop", ROOT / "resources/icons/memviz.svg":
        shutil.copy(file, unpacked)
    (steps,) = [part for part in (LINUX / "README.txt").read_text().split("\n\n") if "ln -" in part]
    env = {"PATH": os.environ["PATH"], "HOME": str(home)}
    subprocess.run(["sh", "-ec", steps], cwd=unpacked, env=env, check=True)
    assert (home / ".local/bin/memviz").samefile(unpacked / "memviz")
    assert (home / ".local/share/applications/memviz.desktop").is_file()
    assert (home / ".local/share/icons/hicolor/scalable/apps/memviz.svg").is_file()
