"""The Linux installers: a .deb, and a tarball that runs wherever it is unpacked."""

import gzip
import os
import platform
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path
from string import Template

from folders import BUILD, ICONS, LOGO, NOTICES, ROOT

HERE = Path(__file__).parent
STAGE = BUILD / "linux"
ICON_SIZES = 16, 24, 32, 48, 64, 128, 256, 512
METAINFO = "app.memviz.memviz.metainfo.xml"
# Qt does without a plugin that it cannot load, and this one only matters where GTK is installed.
OPTIONAL = "libqgtk3.so"
# These packages record no version for each symbol, so dpkg-shlibdeps would ask for the builder's
# own and shut out Ubuntu 22.04. Qt uses only their oldest functions.
ANY_VERSION = "libX11-xcb 1 libx11-xcb1", "libzstd 1 libzstd1 (>= 1.4)"


def package(bundle: Path, version: str, dist: Path) -> list[Path]:
    shutil.rmtree(STAGE, ignore_errors=True)
    STAGE.mkdir()
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(make, bundle, version, dist) for make in (_deb, _tarball)]
    return [job.result() for job in jobs]


def _tarball(bundle: Path, version: str, dist: Path) -> Path:
    tree = STAGE / f"memviz-{version}"
    shutil.copytree(bundle, tree, symlinks=True)
    for file in ROOT / "LICENSE", NOTICES, LOGO, HERE / "memviz.desktop", HERE / "README.txt":
        _place(file, tree / file.name)
    _set_modes(tree)
    target = dist / f"memviz-{version}-linux-{platform.machine()}.tar.gz"
    _run("tar", "--sort=name", "--owner=0", "--group=0", "-czf", target, tree.name)
    return target


def _deb(bundle: Path, version: str, dist: Path) -> Path:
    """It has no maintainer scripts, so removing or purging it touches only its own files."""
    tree = STAGE / "debian/memviz"
    # Debian sorts 1.0~rc1 before 1.0, as Python does 1.0rc1.
    version = re.sub(r"\.?(a|b|rc|dev)", r"~\1", version)
    # The field must hold an address. This one is reserved, and reaches nobody.
    maintainer = os.environ.get("MEMVIZ_MAINTAINER") or "The memviz authors <memviz@example.org>"
    shutil.copytree(bundle, tree / "usr/lib/memviz", symlinks=True)
    (tree / "usr/bin").mkdir()
    (tree / "usr/bin/memviz").symlink_to("../lib/memviz/memviz")
    _add_to_desktop(tree / "usr/share", version)
    _add_documents(tree / "usr/share/doc/memviz", version, maintainer)

    architecture = _run("dpkg", "--print-architecture")
    files = sorted(p.relative_to(tree) for p in tree.rglob("*") if _is_plain_file(p))
    _write(tree / "DEBIAN/md5sums", _run("md5sum", *files, folder=tree) + "\n")
    control = Template((HERE / "control").read_text()).substitute(
        version=version,
        architecture=architecture,
        maintainer=maintainer,
        size=_run("du", "-sk", "--apparent-size", tree / "usr").split()[0],
        depends=f"git, {_needed_packages(tree / 'usr/lib/memviz')}",
    )
    _write(tree / "DEBIAN/control", control)
    _set_modes(tree)
    target = dist / f"memviz_{version}_{architecture}.deb"
    _run("dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", tree, target)
    return target


def _add_to_desktop(share: Path, version: str) -> None:
    _place(HERE / "memviz.desktop", share / "applications/memviz.desktop")
    _place(LOGO, share / "icons/hicolor/scalable/apps/memviz.svg")
    for size in ICON_SIZES:
        _place(ICONS / f"memviz-{size}.png", share / f"icons/hicolor/{size}x{size}/apps/memviz.png")
    metainfo = Template((HERE / METAINFO).read_text())
    today = datetime.now(UTC).date()
    _write(share / "metainfo" / METAINFO, metainfo.substitute(version=version, date=today))


def _add_documents(folder: Path, version: str, maintainer: str) -> None:
    _place(NOTICES, folder / NOTICES.name)
    others = f"\nThe software that comes with memviz has its own terms: see {NOTICES.name}.\n"
    _write(folder / "copyright", (ROOT / "LICENSE").read_text() + others)
    changelog = (
        f"memviz ({version}) unstable; urgency=medium\n\n  * Version {version}.\n\n"
        f" -- {maintainer}  {format_datetime(datetime.now(UTC))}\n"
    )
    (folder / "changelog.gz").write_bytes(gzip.compress(changelog.encode(), mtime=0))


def _needed_packages(program: Path) -> str:
    """The packages, and their least versions, that have what the binaries ask of the host."""
    binaries = [p for p in program.rglob("*") if _is_elf(p) and p.name != OPTIONAL]
    private = {f"-l{binary.parent}" for binary in binaries if binary.name.startswith("lib")}
    # dpkg-shlibdeps expects to run in a source package. It fails on a library that is missing.
    _write(STAGE / "debian/control", "Source: memviz\n\nPackage: memviz\nArchitecture: any\n")
    _write(STAGE / "debian/shlibs.local", "".join(f"{line}\n" for line in ANY_VERSION))
    found = _run("dpkg-shlibdeps", "-O", "--warnings=0", *private, *binaries)
    return found.removeprefix("shlibs:Depends=")


def _set_modes(tree: Path) -> None:
    """Whatever the builder's umask, everyone can read it all, and only the program is run."""
    for path in tree, *tree.rglob("*"):
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() or path.name == "memviz" else 0o644)


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _is_elf(path: Path) -> bool:
    if not _is_plain_file(path):
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _place(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _write(target: Path, text: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text)


def _run(*command: str | Path, folder: Path = STAGE) -> str:
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.strip()
