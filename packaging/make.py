"""Freeze memviz and wrap it in this system's installers. packaging/build runs this."""

import hashlib
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from folders import BUILD, BUNDLES, DIST, ROOT
from icons import draw_icons
from memviz import __version__

SYSTEMS = {"linux": "linux", "darwin": "macos", "win32": "windows"}
MEGABYTE = 1_000_000
# 250 MB once installed, less what an installer adds: icons, notices, an uninstaller.
MAX_BUNDLE = 245 * MEGABYTE


def freeze() -> Path:
    shutil.rmtree(BUNDLES, ignore_errors=True)
    options = "--noconfirm", "--clean", "--log-level=WARN"
    folders = f"--distpath={BUNDLES}", f"--workpath={BUILD / 'pyinstaller'}"
    # Without -P, the checkout's memviz would be frozen in place of the installed one.
    pyinstaller = sys.executable, "-P", "-m", "PyInstaller"
    subprocess.run([*pyinstaller, *options, *folders, ROOT / "packaging/memviz.spec"], check=True)
    return BUNDLES / ("memviz.app" if sys.platform == "darwin" else "memviz")


def check_size(bundle: Path) -> None:
    size = sum(path.lstat().st_size for path in bundle.rglob("*"))
    report(bundle, size)
    if size > MAX_BUNDLE:
        sys.exit(
            f"The bundle is over {MAX_BUNDLE // MEGABYTE} MB. "
            "Leave out what is unused, in packaging/memviz.spec."
        )


def write_checksum(installer: Path) -> None:
    with installer.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    line = f"{digest}  {installer.name}\n"
    installer.with_name(f"{installer.name}.sha256").write_bytes(line.encode())


def report(path: Path, size: int) -> None:
    print(f"{path.relative_to(ROOT).as_posix()}: {size / MEGABYTE:.0f} MB", flush=True)


def main() -> None:
    if sys.platform not in SYSTEMS:
        sys.exit(f"There is no installer for {sys.platform}. Install memviz with pip.")
    system = import_module(f"{SYSTEMS[sys.platform]}.package")
    draw_icons()
    bundle = freeze()
    check_size(bundle)
    DIST.mkdir(exist_ok=True)
    for installer in system.package(bundle, __version__, DIST):
        write_checksum(installer)
        report(installer, installer.stat().st_size)


if __name__ == "__main__":
    main()
