"""What the window remembers between runs."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from memviz.store.home import home

_MOST_RECENT = 10

# One for the process, so that a window reads what the last one saved. Python waits for it at exit.
_DISK = ThreadPoolExecutor(max_workers=1, thread_name_prefix="memviz-preferences")

log = logging.getLogger(__name__)


class Preferences:
    def __init__(self, *, remember: bool = True) -> None:
        """It waits for the file, so make it before the window.

        Without `remember`, it starts from the defaults and saves nothing.
        """
        self._path = home() / "window.ini" if remember else None
        self._values = _DISK.submit(_read, self._path).result() if self._path else {}

    @property
    def theme(self) -> str:
        return str(self._values.get("theme", "system"))

    @property
    def recent(self) -> list[Path]:
        # An INI file does not tell a list of one from a string.
        value = self._values.get("recent") or []
        return [Path(str(path)) for path in (value if isinstance(value, list) else [value])]

    def flag(self, key: str) -> bool:
        return self._values.get(key) in (True, "true")

    def state(self, key: str) -> QByteArray:
        value = self._values.get(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def add_recent(self, folder: Path) -> None:
        folders = [folder, *(other for other in self.recent if other != folder)]
        self.save("recent", [str(path) for path in folders[:_MOST_RECENT]])

    def save(self, key: str, value: object) -> None:
        self._values[key] = value
        if self._path:
            _DISK.submit(_write, self._path, key, value)


def _read(path: Path) -> dict[str, object]:
    settings = QSettings(str(path), QSettings.Format.IniFormat)
    return {key: settings.value(key) for key in settings.allKeys()}


def _write(path: Path, key: str, value: object) -> None:
    settings = QSettings(str(path), QSettings.Format.IniFormat)
    settings.setValue(key, value)
    settings.sync()
    if settings.status() is QSettings.Status.AccessError:
        log.warning("Cannot write %s, so the window's layout will not be remembered.", path)
