"""The licence notices of what is in the bundle."""

import platform
import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata, resources
from pathlib import Path

from PySide6.QtCore import qVersion

from folders import NOTICES
from linux.libraries import package_owning

Notice = tuple[str, str]
"""A heading, and the text beneath it."""

INTRODUCTION = """\
Third-party notices

memviz is under the MIT licence. This copy comes with the software below, each part under its
own terms."""

QT = """\
Copyright (C) The Qt Company Ltd. and other contributors.

memviz uses Qt, PySide6 and Shiboken6, unmodified, under version 3 of the GNU Lesser General
Public License, which follows, together with the GNU General Public License that it builds on.
They are shared libraries in the folders PySide6 and shiboken6 of this installation, and you may
replace them with builds of your own. Their source code is at
https://download.qt.io/official_releases/qt/ and
https://download.qt.io/official_releases/QtForPython/

Qt contains the work of others, among them the FreeType Project, the Independent JPEG Group,
HarfBuzz, libpng, PCRE2 and zlib. Their notices are at
https://doc.qt.io/qt-6/licenses-used-in-qt.html"""

# Their wheels hold no licence text.
QT_WHEELS = {"pyside6_essentials", "shiboken6"}
# Native libraries that may come with no text of their own: how the file's name starts, what it
# is, and its licence's SPDX name.
LIBRARIES = [
    ("libicuuc", "ICU, copyright Unicode, Inc., IBM and others", "ICU"),
    ("libcrypto", "OpenSSL, copyright The OpenSSL Project Authors", "Apache-2.0"),
]
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


def write_notices(contents: list[tuple[str, str, str]]) -> None:
    """`contents` lists modules and binaries as PyInstaller does: name, source and kind."""
    files = {Path(source).resolve() for _, source, kind in contents if kind != "SYMLINK"}
    notices = [_python(), _qt(), *_libraries(files), *_distributions(files)]
    rule = "=" * 79
    sections = (f"{rule}\n{heading}\n{rule}\n\n{text.strip()}" for heading, text in notices)
    NOTICES.write_text("\n\n\n".join([INTRODUCTION, *sections]) + "\n", encoding="utf-8")


def _python() -> Notice:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return f"Python {platform.python_version()}", _read(Path(folder, "LICENSE.txt"))


def _qt() -> Notice:
    heading = f"Qt {qVersion()}, PySide6 and Shiboken6 {metadata.version('shiboken6')}"
    return heading, "\n\n".join([QT, _standard("LGPL-3.0"), _standard("GPL-3.0")])


def _libraries(files: set[Path]) -> Iterator[Notice]:
    for start, heading, licence in LIBRARIES:
        if any(file.name.startswith(start) for file in files):
            yield heading, _standard(licence)
    if sys.platform == "linux":
        borrowed = (f for f in files if ".so." in f.name and not f.is_relative_to(sys.prefix))
        for package in sorted(set(filter(None, map(package_owning, borrowed)))):
            yield package, _read(Path("/usr/share/doc", package, "copyright"))


def _distributions(files: set[Path]) -> Iterator[Notice]:
    for wheel in sorted(metadata.distributions(), key=lambda wheel: wheel.name.lower()):
        name = wheel.name.lower().replace("-", "_")
        own = [Path(file.locate()).resolve() for file in wheel.files or ()]
        # PyInstaller's loader is in every executable, though in no list of contents.
        bundled = name == "pyinstaller" or not files.isdisjoint(own)
        if not bundled or name in {"memviz", *QT_WHEELS}:
            continue
        texts = [_read(file) for file in own if _is_licence(file)]
        if not texts:
            sys.exit(f"{wheel.name} holds no licence text. Give it a notice in notices.py.")
        yield f"{wheel.name} {wheel.version}", "\n\n".join(dict.fromkeys(texts))


def _is_licence(file: Path) -> bool:
    if file.suffix in {".py", ".pyc"}:
        return False
    declared = any(folder.match("*.dist-info/licenses") for folder in file.parents)
    return declared or bool(_LICENCE_FILE.match(file.name))


def _standard(licence: str) -> str:
    return (resources.files("spdx") / "data" / f"{licence}.txt").read_text(encoding="utf-8")


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")
