"""Settings files. The repository's is safe to share; the user's may name a command."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

from memviz.disk import decode, read_plain, write_atomically
from memviz.freshness.judge import LIFETIME_DAYS
from memviz.model.errors import Refusal
from memviz.model.revision import FORMAT
from memviz.model.text import shorten

NEW_CONFIG = f"# Settings of this memory that are safe to share.\nformat = {FORMAT}\n"
DEFAULT_BUDGET_MB = 2.0
DEFAULT_HALF_LIFE_DAYS = 30


class AgentMode(StrEnum):
    """The most that agents may do."""

    WRITE = "write"
    PROPOSE = "propose"
    READ = "read"


class Resolution(StrEnum):
    """What a sync does with a pointer that is at odds with its record."""

    UPDATE = "update"
    DELETE = "delete"
    KEEP = "keep"
    ASK = "ask"


RESOLUTIONS = {
    "hash_mismatch": (Resolution.UPDATE, Resolution.KEEP, Resolution.ASK),
    "status_change": (Resolution.UPDATE, Resolution.DELETE, Resolution.KEEP, Resolution.ASK),
    "layer_mismatch": (Resolution.UPDATE, Resolution.KEEP, Resolution.ASK),
    "orphaned_pointer": (Resolution.DELETE, Resolution.KEEP, Resolution.ASK),
    "duplicate_pointer": (Resolution.DELETE, Resolution.KEEP, Resolution.ASK),
}
"""The choices for each type of conflict. The first is the default."""

_MAX_BYTES = 2**20
_UNITS = {"w": 7 * 24 * 60, "d": 24 * 60, "h": 60, "m": 1}
_OFF = ("false", "off", "no", "0")
_ENDLESS_KEY = re.compile(
    r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}"""
)
"""tomllib takes time and memory by the square of a dotted key's parts."""


@dataclass(frozen=True, slots=True)
class SyncConfig:
    folders: tuple[str, ...] = ()
    """More folders of records, from the top of the repository."""
    resolutions: Mapping[str, Resolution] = field(
        default_factory=lambda: {kind: choices[0] for kind, choices in RESOLUTIONS.items()}
    )
    auto: bool = False
    """Whether any of the triggers below applies. A zero turns one off."""
    every: timedelta = timedelta(hours=1)
    when_changed: bool = True
    when_agent_starts: bool = True
    stale_after: timedelta = timedelta(days=1)
    after_sessions: int = 10


@dataclass(frozen=True, slots=True)
class Config:
    committed: bool = False
    agents: AgentMode = AgentMode.WRITE
    budget_mb: float = DEFAULT_BUDGET_MB
    """Zero is no limit."""
    lifetime_days: Mapping[str, float] = field(default_factory=lambda: LIFETIME_DAYS)
    edge_half_life_days: float = DEFAULT_HALF_LIFE_DAYS
    """Zero is for ever."""
    sync: SyncConfig = field(default_factory=SyncConfig)
    damage: str | None = None
    """Why the file could not be used. Agents may then only read, and the rest are defaults."""


def read_config(path: Path) -> Config:
    """Refuses a store from a newer format, before anything in it has been touched."""
    try:
        config, version = _understood(_text(path))
    except Refusal as refusal:
        config, version = _damaged(refusal), FORMAT
    if version > FORMAT:
        raise Refusal(
            f"{path} says that this memory is in format {version}, and this memviz reads up to "
            f"format {FORMAT}. Upgrade memviz to open it. Nothing was changed."
        )
    return config


@lru_cache(maxsize=4)
def _understood(text: str) -> tuple[Config, int]:
    """The settings, and the format that they state."""
    try:
        values = _parse(text)
        version = values.get("format", FORMAT)
        if not isinstance(version, int):
            raise Refusal(f"format is {version!r}, and should be a whole number.")
        lifetimes = values.get("lifetime_days", {})
        if not isinstance(lifetimes, dict):
            raise Refusal("lifetime_days should be a table of topics and days.")
        config = Config(
            committed=values.get("committed") is True,
            agents=as_mode(values.get("agents", AgentMode.WRITE)),
            budget_mb=as_amount("budget_mb", values.get("budget_mb", DEFAULT_BUDGET_MB)),
            edge_half_life_days=as_amount(
                "edge_half_life_days", values.get("edge_half_life_days", DEFAULT_HALF_LIFE_DAYS)
            ),
            lifetime_days={
                **LIFETIME_DAYS,
                **{t.casefold(): as_amount(f"lifetime_days.{t}", n) for t, n in lifetimes.items()},
            },
            sync=_sync_config(values.get("sync", {})),
        )
    except Refusal as refusal:
        stated = re.search(r"""(?m)^[ \t]*format\s*=\s*["']?(\d{1,9})""", text)
        return _damaged(refusal), int(stated[1]) if stated else FORMAT
    return config, version


def _damaged(refusal: Refusal) -> Config:
    # The very line that is wrong may be the one that was meant to hold agents back.
    until = "Until it is fixed, agents can only read, and otherwise the default settings apply."
    return Config(agents=AgentMode.READ, damage=f"{shorten(str(refusal), 500)} {until}")


def read_values(path: Path) -> dict[str, Any]:
    try:
        return _parse(_text(path))
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal} Fix or delete the file.") from refusal


def config_bytes(path: Path) -> bytes:
    """The file, for copying or comparing. Empty if there is none, or it is past the limit."""
    return path.read_bytes() if path.is_file() and path.stat().st_size <= _MAX_BYTES else b""


def write_value(path: Path, key: tuple[str, ...], value: object) -> None:
    """Set one value, keeping the file's comments and order."""
    import tomlkit

    read_values(path)
    document = tomlkit.parse(_text(path))
    table: Any = document

    def as_written(name: str) -> str:
        return next((own for own in table if own.casefold() == name.casefold()), name)

    for name in map(as_written, key[:-1]):
        if not isinstance(table.get(name), dict):
            table[name] = tomlkit.table()
        table = table[name]
    table[as_written(key[-1])] = value
    write_atomically(path, tomlkit.dumps(document).encode())


def as_amount(key: str, value: object) -> float:
    try:
        amount = float(str(value))
    except ValueError:
        amount = -1
    if not (amount == 0 or 0.001 <= amount <= 1e6):
        raise Refusal(f"{key} is “{value}”, and should be a number such as 2 or 0.5.")
    return int(amount) if amount.is_integer() else amount


def as_mode(value: object) -> AgentMode:
    try:
        return AgentMode(str(value).strip().casefold())
    except ValueError as error:
        raise Refusal(f"agents is “{value}”, and should be write, propose or read.") from error


def as_switch(key: str, value: object) -> bool:
    word = str(value).strip().casefold()
    if word not in ("true", "on", "yes", "1", *_OFF):
        raise Refusal(f"{key} is “{value}”, and should be true or false.")
    return word not in _OFF


def as_count(key: str, value: object) -> int:
    word = str(value).strip().casefold()
    if word not in _OFF and not re.fullmatch(r"[0-9]{1,4}", word):
        raise Refusal(f"{key} is “{value}”, and should be a whole number up to 9999, or off.")
    return 0 if word in _OFF else int(word)


def as_duration(key: str, value: object) -> timedelta:
    word = str(value).strip().casefold()
    if word in (*_OFF, "never"):
        return timedelta()
    found = re.fullmatch(r"([0-9]{1,5}(?:\.[0-9]+)?) *(m|min|minute|h|hour|d|day|w|week)s?", word)
    minutes = float(found[1]) * _UNITS[found[2][0]] if found and not word.endswith("ms") else -1
    if minutes and minutes < 1:
        raise Refusal(
            f"{key} is “{value}”, and should be a minute or more, such as 30m, 6h or 1d, or off."
        )
    return timedelta(minutes=round(minutes))


def format_duration(duration: timedelta) -> str:
    minutes = duration // timedelta(minutes=1)
    unit = next(unit for unit, length in _UNITS.items() if minutes % length == 0)
    return f"{minutes // _UNITS[unit]}{unit}" if minutes else "off"


def as_folders(key: str, value: object) -> tuple[str, ...]:
    """From a list, or from names with commas between them."""
    names = value.split(",") if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise Refusal(f"{key} is “{value}”, and should be a list of folders.")
    folders = [posixpath.normpath(n.strip().replace("\\", "/")) for n in names if n.strip()]
    for folder in folders:
        if PureWindowsPath(folder).anchor or folder.split("/")[0] in ("..", "~") or "\0" in folder:
            raise Refusal(
                f"{key} names “{folder}”, and should name folders from the top of the repository, "
                "such as docs/rfcs. For records kept elsewhere, use `memviz origin add`."
            )
    return tuple(dict.fromkeys(folders))


def as_resolution(key: str, value: object) -> Resolution:
    word = str(value).strip().casefold().removesuffix("_memory").replace("manual", "ask")
    choices = RESOLUTIONS[key.removeprefix("sync.on_")]
    if word not in choices:
        raise Refusal(f"{key} is “{value}”, and should be {', '.join(choices[:-1])} or ask.")
    return Resolution(word)


SYNC_SETTINGS: Mapping[str, Callable[[str, object], Any]] = {
    "folders": as_folders,
    "auto": as_switch,
    "every": as_duration,
    "when_changed": as_switch,
    "when_agent_starts": as_switch,
    "stale_after": as_duration,
    "after_sessions": as_count,
    **{f"on_{kind}": as_resolution for kind in RESOLUTIONS},
}
"""The keys of the `[sync]` table, each with what reads its value."""


def _sync_config(table: object) -> SyncConfig:
    if not isinstance(table, dict):
        raise Refusal("sync should be a table, headed [sync].")
    values = {k: read(f"sync.{k}", table[k]) for k, read in SYNC_SETTINGS.items() if k in table}
    resolutions = {k: values.pop(f"on_{k}", choices[0]) for k, choices in RESOLUTIONS.items()}
    return SyncConfig(resolutions=resolutions, **values)


def _text(path: Path) -> str:
    return decode(read_plain(path.resolve(), _MAX_BYTES)) if path.exists() else ""


def _parse(text: str) -> dict[str, Any]:
    if _ENDLESS_KEY.search(text):
        raise Refusal("It has a key with more than 50 parts.")
    try:
        return _folded(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"It is not valid TOML: {error}.") from error


def _folded(table: dict[str, Any]) -> dict[str, Any]:
    """Keys mean the same in any letter case."""
    folded: dict[str, Any] = {}
    for key, value in table.items():
        if key.casefold() in folded:
            raise Refusal(f"It sets {key} twice, in different letter case. Keep one.")
        folded[key.casefold()] = _folded(value) if isinstance(value, dict) else value
    return folded
