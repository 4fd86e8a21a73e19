"""Reading and writing files so that a crash, an editor or another system does no harm."""

import codecs
import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from memviz.model.errors import Refusal
from memviz.model.limits import MAX_FILE_BYTES

_SECOND = 1_000_000_000
_WINDOWS_PROGRAMS = ".exe", ".cmd", ".bat"
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def write_atomically(path: Path, data: bytes, *, mode: int = 0o666) -> None:
    """Afterwards the file is on disk, whole. After a crash it is either whole or as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    except OSError as error:
        if temporary.exists():
            temporary.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error
    if sys.platform != "win32":  # Windows cannot open a folder, and journals the rename anyway.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def signature(status: os.stat_result) -> str:
    """A value that changes whenever the file does."""
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def settled_signature(status: os.stat_result) -> str | None:
    """None while the file is so new that a second change could get the same timestamp."""
    tick = _SECOND // 20 if status.st_mtime_ns % _SECOND else 2 * _SECOND
    return signature(status) if abs(time.time_ns() - status.st_mtime_ns) > tick else None


def path_signature(path: Path) -> str | None:
    """None if there is nothing to be seen at the path."""
    try:
        return signature(path.stat())
    except OSError:
        return None


def walk(
    folder: Path, skip: Callable[[str], bool] = lambda name: False, prefix: str = ""
) -> Iterator[tuple[str, os.stat_result]]:
    """The files below a folder, by relative POSIX path. Hidden ones are passed over.

    A symlink is listed and not followed. What vanishes during the walk is simply absent.
    """
    try:
        with os.scandir(folder) as listing:
            children = list(listing)
    except (FileNotFoundError, NotADirectoryError):
        return
    for child in children:
        name = prefix + child.name
        if child.name.startswith(".") or skip(name):
            continue
        if child.is_dir(follow_symlinks=False):
            yield from walk(Path(child.path), skip, f"{name}/")
            continue
        try:
            yield name, child.stat(follow_symlinks=False)
        except FileNotFoundError:
            continue


def find_program(name: str) -> str | None:
    """Unlike Windows, this never looks in the current folder, which may be a stranger's clone."""
    names = [name]
    # Beside `code.cmd` lies `code`, a shell script that Windows cannot start.
    if sys.platform == "win32" and not name.lower().endswith(_WINDOWS_PROGRAMS):
        names = [name + ending for ending in _WINDOWS_PROGRAMS]
    files = (os.path.join(folder, name) for folder in os.get_exec_path() for name in names)
    return next(
        (f for f in files if os.path.isabs(f) and os.path.isfile(f) and os.access(f, os.X_OK)), None
    )


def check_name(path: str) -> None:
    if legible(path) != path:
        raise Refusal("Its name is not valid Unicode. Rename it.")


def legible(text: str) -> str:
    """Without the stray bytes of a file name, which can be neither stored nor sent as text."""
    return text.encode(errors="replace").decode()


def read_plain(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The bytes of an ordinary file. Anything else, or one past the limit, is refused."""
    try:
        if path.is_symlink():
            raise Refusal(
                "It is a symbolic link, which memviz does not follow. Copy the file here."
            )
        if (size := path.stat().st_size) > limit:
            raise Refusal(f"It is {size:,} bytes, over the limit of {limit // 2**20} MB a file.")
        if not path.is_file():
            raise Refusal("It is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        raise Refusal(f"It cannot be read: {error.strerror}.") from error


def decode(data: bytes) -> str:
    """Text as editors save it: any Unicode with a mark, UTF-8 or Windows-1252; any line ends."""
    encoding = next(
        (name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8-sig"
    )
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        text = _decode_legacy(data, error)
    return unix_lines(text)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def describe(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)


def _decode_legacy(data: bytes, error: UnicodeDecodeError) -> str:
    text = data.decode("cp1252", errors="replace")
    # Partly valid UTF-8 is a damaged file, and long runs of high bytes are some other code page.
    western = data.decode(errors="ignore").isascii() and not any(
        len(word) > 3 and min(word) > 127 for word in data.split()
    )
    if not western or "\ufffd" in text or "\0" in text:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refusal(f"Line {line} is not valid UTF-8. Save the file as UTF-8.") from error
    return text
