"""Reading and writing files so that a crash, an editor or another system does no harm."""

import codecs
import errno
import os
import secrets
import shutil
import stat
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from memviz.model.errors import Refusal
from memviz.model.limits import MAX_FILE_BYTES

T = TypeVar("T")

_SECOND = 1_000_000_000
_PAUSES = 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8
_CANNOT_FLUSH = errno.EINVAL, errno.ENOTSUP, errno.ENOTTY
_WINDOWS_PROGRAMS = ".exe", ".cmd", ".bat"
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def write_atomically(
    path: Path,
    data: bytes,
    *,
    mode: int = 0o666,
    precious: bool = False,
    unless: Callable[[], bool] = lambda: False,
) -> bool:
    """Afterwards the file is on disk, whole. After a crash it is either whole or as it was.

    `precious` is for what cannot be made again. On macOS it waits for the drive itself.
    `unless` can call it off at the last moment, after the slow part. Returns whether it wrote.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            _flush(file.fileno(), to_the_drive=precious)
        if unless():
            delete(temporary)
            return False
        move(temporary, path)
    except OSError as error:
        if temporary.exists():
            delete(temporary)
        raise OSError(error.errno, error.strerror, str(path)) from error
    if sys.platform != "win32":  # Windows cannot open a folder, and journals the rename anyway.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            _flush(folder, to_the_drive=precious)
        except OSError as error:
            if error.errno not in _CANNOT_FLUSH:  # Some network shares flush only files.
                raise
        finally:
            os.close(folder)
    return True


def move(path: Path, target: Path) -> Path:
    """Rename a file or folder, in place of any file that has the name."""
    _patiently(lambda: os.replace(path, target))
    return target


def delete(path: Path) -> None:
    """Delete a file, or a link, if it is there."""

    def unlink() -> None:
        with suppress(FileNotFoundError):
            # Windows will not delete a read-only file, and git's objects are such.
            if sys.platform == "win32" and not path.lstat().st_mode & stat.S_IWRITE:
                path.chmod(stat.S_IREAD | stat.S_IWRITE)
            path.unlink()

    _patiently(unlink)


def delete_folder(folder: Path) -> None:
    """Delete a folder with all that is in it, if it is there. No link is followed."""

    def again(
        call: Callable[..., object], name: str, failure: tuple[object, BaseException, object]
    ) -> None:
        if call is os.unlink:
            delete(Path(name))
        elif call is os.rmdir:
            _patiently(lambda: os.rmdir(name))
        else:
            raise failure[1]

    if folder.exists():
        shutil.rmtree(folder, onerror=again)


def as_spelt(path: Path) -> Path:
    """An absolute path as the disk spells it. macOS and Windows answer to any case."""
    if sys.platform not in ("darwin", "win32"):
        return path
    spelt = Path(path.anchor)
    for part in path.parts[1:]:
        with suppress(OSError):  # It is not there, or lies in a folder that may not be listed.
            os.lstat(spelt / part)
            if part not in (names := os.listdir(spelt)):
                part = next((name for name in names if _caseless(name) == _caseless(part)), part)
        spelt /= part
    return spelt


def as_git_spells(path: Path) -> str:
    """With forward slashes, and on macOS with each accent joined to its letter."""
    text = path.as_posix()
    return unicodedata.normalize("NFC", text) if sys.platform == "darwin" else text


def signature(status: os.stat_result) -> str:
    """A value that changes whenever the file does."""
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def settled_signature(status: os.stat_result) -> str | None:
    """None while the file is so new that a second change could get the same timestamp."""
    tick = _SECOND // 20 if status.st_mtime_ns % _SECOND else 2 * _SECOND
    return signature(status) if abs(time.time_ns() - status.st_mtime_ns) > tick else None


def path_signature(path: Path | str) -> str | None:
    """None if there is nothing to be seen at the path."""
    try:
        return signature(os.stat(path))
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
            # On Windows the listing's own figures lack the inode, and may lag behind a write.
            yield name, os.lstat(child.path)
        except FileNotFoundError:
            continue


def files_in(
    root: Path, folders: Iterable[str], only: Iterable[str] | None = None
) -> Iterator[tuple[str, os.stat_result]]:
    """What `walk` finds in some folders of `root`, or those of these paths that it would find."""
    prefixes = tuple(f"{folder}/" for folder in folders)
    if only is None:
        for prefix in prefixes:
            yield from walk(root / prefix, prefix=prefix)
    for path in only or ():
        if path.startswith(prefixes) and "/." not in path:
            with suppress(FileNotFoundError, NotADirectoryError):
                if not stat.S_ISDIR((status := os.lstat(root / path)).st_mode):
                    yield path, status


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
    with open_plain(path, limit) as file:
        return file.read()


@contextmanager
def open_plain(path: Path, limit: int) -> Iterator[BinaryIO]:
    """An ordinary file, for reading. Anything else, or one past the limit, is refused."""
    try:
        if path.is_symlink():
            raise Refusal(
                "It is a symbolic link, which memviz does not follow. Copy the file here."
            )
        if (size := path.stat().st_size) > limit:
            most = f"{limit // 2**20} MB" if limit >= 2**20 else f"{limit // 2**10} KB"
            raise Refusal(f"It is {size:,} bytes, over the limit of {most} a file.")
        if not path.is_file():
            raise Refusal("It is not an ordinary file.")
        with _patiently(lambda: path.open("rb")) as file:
            yield file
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


def _patiently(call: Callable[[], T]) -> T:
    """Windows refuses while a reader, an indexer or a virus scanner has the file open."""
    if sys.platform == "win32":
        for pause in _PAUSES:
            try:
                return call()
            except PermissionError:
                time.sleep(pause)
    return call()


def _flush(descriptor: int, *, to_the_drive: bool) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin" and to_the_drive:
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError as error:
            if error.errno not in _CANNOT_FLUSH:
                raise


def _caseless(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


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
