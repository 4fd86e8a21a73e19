"""Putting right what the process inherits, once, so that every program it starts is right too."""

import io
import os
import sys
from pathlib import Path

_BUNDLE_PATHS = "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"
_FINDER_PATH = {"/usr/bin", "/bin", "/usr/sbin", "/sbin"}
_MAC_FOLDERS = "/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "~/.local/bin"
_WINDOWS_FOLDERS = r"%PROGRAMFILES%\Git\cmd", r"%LOCALAPPDATA%\Programs\Git\cmd"


def settle() -> None:
    _mend_streams()
    if bundle := getattr(sys, "_MEIPASS", None):
        _hide_bundle(Path(bundle))
    _lengthen_path()


def _mend_streams() -> None:
    # A windowed program on Windows has none at all.
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    # Windows gives a pipe a legacy code page, though its consoles take any character.
    legacy = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # A terminal that cannot show a character is no reason to fail.
            stream.reconfigure(encoding="utf-8" if legacy else None, errors="replace")


def _hide_bundle(bundle: Path) -> None:
    """PyInstaller points these at our libraries, which would break git, ssh or a Qt editor.

    This process no longer needs them: the loader has read its path, and Qt finds its plugins.
    """
    # An app on macOS is spread over Contents/Frameworks and Contents/Resources.
    ours = bundle.parent if bundle.parent.name == "Contents" else bundle
    for name in _BUNDLE_PATHS:
        folders = _folders(name)
        _set_folders(name, [folder for folder in folders if not Path(folder).is_relative_to(ours)])
    os.environ.pop("LD_LIBRARY_PATH_ORIG", None)
    # Otherwise a memviz that we start, or that git starts for us, would not set its own path.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    if sys.platform == "win32":
        import ctypes

        # Children inherit the folder that SetDllDirectory names, but not one that is added.
        os.add_dll_directory(str(bundle))
        ctypes.windll.kernel32.SetDllDirectoryW(None)
        # Qt's plugins still find their libraries by the PATH, so ours go last and not away.
        _set_folders("PATH", sorted(_folders("PATH"), key=lambda f: Path(f).is_relative_to(ours)))


def _lengthen_path() -> None:
    """The Finder, and the agents that it starts, know nothing of the shell's PATH."""
    usual: list[str] = []
    if sys.platform == "darwin":
        # With no PATH the system looks in its default folders, and with only ours it would not.
        os.environ.setdefault("PATH", os.defpath)
        usual = [os.path.expanduser(folder) for folder in _MAC_FOLDERS]
    elif sys.platform == "win32":
        usual = [os.path.expandvars(folder) for folder in _WINDOWS_FOLDERS]
    path = _folders("PATH")
    if missing := [folder for folder in usual if folder not in path and os.path.isdir(folder)]:
        # Without Apple's developer tools, /usr/bin/git only offers to install them.
        _set_folders("PATH", missing + path if set(path) <= _FINDER_PATH else path + missing)


def _folders(variable: str) -> list[str]:
    value = os.environ.get(variable)
    return value.split(os.pathsep) if value else []


def _set_folders(variable: str, folders: list[str]) -> None:
    if any(folders):
        os.environ[variable] = os.pathsep.join(folders)
    else:
        os.environ.pop(variable, None)
