"""Which native libraries a Linux bundle holds, and in what form."""

import shutil
import subprocess
import sys
from pathlib import Path

from folders import BUILD

# Distributions disagree on libbz2's file name, so the host's might not be found.
BUNDLED = "libbz2.", "libpython"


def comes_from_host(library: Path) -> bool:
    """Our copy of a system library would hide a newer one that the host's own libraries need."""
    return not (_is_from_wheel(library) or library.name.startswith(BUNDLED))


def slimmed(library: Path) -> Path:
    """A copy without debugging symbols, and without the paths of the machine that built it."""
    # Stripping can break the libraries that auditwheel has patched.
    if _is_from_wheel(library):
        return library
    copy = BUILD / "slimmed" / library.name
    copy.parent.mkdir(exist_ok=True)
    shutil.copyfile(library, copy)
    subprocess.run(["strip", "--strip-unneeded", copy], check=True)
    subprocess.run(["patchelf", "--remove-rpath", copy], check=True)
    return copy


def package_owning(library: Path) -> str | None:
    # dpkg knows a file by one name only, which may be on either side of the /usr merge.
    path = str(library.resolve()).removeprefix("/usr")
    search = ["dpkg-query", "--search", path, f"/usr{path}"]
    found = subprocess.run(search, capture_output=True, text=True, check=False).stdout
    return found.partition(":")[0] or None


def _is_from_wheel(library: Path) -> bool:
    return library.resolve().is_relative_to(Path(sys.prefix).resolve())
