"""The per-user settings. A cloned repository must not be able to set any of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memviz.model.errors import Refusal
from memviz.store.config import as_amount, as_count, as_switch, read_values


@dataclass(frozen=True, slots=True)
class UserSettings:
    editor: str = ""
    name: str = ""
    semantic: bool = False
    semantic_model: str = "Xenova/all-MiniLM-L6-v2"
    """A model's name, or a folder that holds one."""
    trash_days: int = 0
    """Zero keeps the trash for ever."""
    backups: int = 7
    """How many daily backups are kept. Zero makes none."""
    ephemeral_mb: float = 8
    private_for_agents: bool = False
    """Whether agents may read private entries. They can never change one."""


def _as_text(key: str, value: object) -> str:
    return str(value)


READERS: Mapping[str, Callable[[str, object], Any]] = {
    "editor": _as_text,
    "name": _as_text,
    "semantic": as_switch,
    "semantic_model": _as_text,
    "trash_days": as_count,
    "backups": as_count,
    "ephemeral_mb": as_amount,
    "private_for_agents": as_switch,
}


def read_user_settings(path: Path) -> UserSettings:
    values = read_values(path)
    try:
        known = {key: read(key, values[key]) for key, read in READERS.items() if key in values}
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from refusal
    return UserSettings(**known)
