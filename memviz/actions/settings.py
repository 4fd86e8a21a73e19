"""Reading and changing settings by name."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import timedelta

from memviz.actions.git_hook import has_git_hook, install_git_hook, remove_git_hook
from memviz.actions.memory import Memory
from memviz.actions.semantic import prepare_model
from memviz.disk import describe, legible
from memviz.model.errors import Refusal
from memviz.model.limits import check_topic
from memviz.model.progress import Progress, silent
from memviz.model.secrets import find_secret, redact
from memviz.recall.encoder import is_name, model_files
from memviz.store.config import (
    SYNC_SETTINGS,
    SyncConfig,
    as_amount,
    as_mode,
    as_switch,
    format_duration,
    read_config,
    write_value,
)
from memviz.store.user_settings import READERS, read_user_settings

USER_KEYS = tuple(READERS)

LIFETIME = "lifetime_days."

_SYNC = "sync."
_GIT_HOOK = "sync.git_hook"
"""This is in no file of settings. It is on where the hook is installed."""

_AMOUNTS = ("budget_mb", "edge_half_life_days")


def all_settings(memory: Memory) -> dict[str, object]:
    config = read_config(memory.store.layout().config)
    return {
        "agents": config.agents.value,
        "budget_mb": config.budget_mb,
        "edge_half_life_days": config.edge_half_life_days,
        **{f"{LIFETIME}{topic}": days for topic, days in config.lifetime_days.items()},
        **_sync_settings(config.sync),
        _GIT_HOOK: has_git_hook(memory.checkout),
        **_user_settings(memory),
    }


def check_settings(memory: Memory) -> None:
    """Refuse a damaged file, whose values would otherwise be shown as the defaults."""
    path = memory.store.layout().config
    if damage := read_config(path).damage:
        raise Refusal(f"{path}: {damage}")


def get_setting(memory: Memory, key: str) -> object:
    if key in USER_KEYS:
        return _user_settings(memory)[key]
    check_settings(memory)
    settings = all_settings(memory)
    if key.startswith(LIFETIME):
        config = read_config(memory.store.layout().config)
        return memory.judge(config).lifetime(key.removeprefix(LIFETIME))
    if key not in settings:
        raise _unknown(key)
    return settings[key]


def set_setting(memory: Memory, key: str, value: str, progress: Progress = silent) -> None:
    set_settings(memory, {key: value}, progress)


def set_settings(memory: Memory, values: Mapping[str, str], progress: Progress = silent) -> None:
    """Change several settings. If any value is refused, none is written.

    Switching search by meaning on, or naming another model while it is on, downloads the model.
    """
    checked = {key: _checked(key, value) for key, value in values.items()}
    # First, since only trying shows whether these can be done.
    if checked.get("semantic") or "semantic_model" in checked:
        _try_model(memory, checked, progress)
    if _GIT_HOOK in checked:
        (install_git_hook if checked.pop(_GIT_HOOK) else remove_git_hook)(memory.checkout)
    for key, value in checked.items():
        _write(memory, key, value)


def _try_model(memory: Memory, changes: Mapping[str, object], progress: Progress) -> None:
    after = {**asdict(read_user_settings(memory.user_settings)), **changes}
    model = str(after["semantic_model"])
    if after["semantic"]:
        prepare_model(model, progress)
    elif not is_name(model):
        model_files(model)


def _sync_settings(config: SyncConfig) -> dict[str, object]:
    values = {f"on_{kind}": resolution for kind, resolution in config.resolutions.items()}
    shown = {key: _plain(values.get(key) or getattr(config, key)) for key in SYNC_SETTINGS}
    shown["folders"] = ", ".join(config.folders)
    return {f"{_SYNC}{key}": value for key, value in shown.items()}


def _plain(value: object) -> object:
    """As TOML and JSON can hold it."""
    if isinstance(value, timedelta):
        return format_duration(value)
    return str(value) if isinstance(value, str) else value


def _user_settings(memory: Memory) -> dict[str, object]:
    """As they may be shown, whatever was written into the file by hand."""
    values = asdict(read_user_settings(memory.user_settings))
    return {key: redact(v) if isinstance(v, str) else v for key, v in values.items()}


def _checked(key: str, value: str) -> object:
    if legible(value) != value:
        raise Refusal(f"The {key} is not valid Unicode. Give it as UTF-8.")
    if kind := find_secret(key) or find_secret(value):
        raise Refusal(f"The setting “{key}” would hold {kind}, and secrets are never stored.")
    if key in USER_KEYS:
        return READERS[key](key, value)
    if key == "agents":
        return as_mode(value).value
    if key == _GIT_HOOK:
        return as_switch(key, value)
    if key.startswith(_SYNC) and (read := SYNC_SETTINGS.get(key.removeprefix(_SYNC))):
        return _plain(read(key, value))
    if key.startswith(LIFETIME):
        check_topic(key.removeprefix(LIFETIME))
    elif key not in _AMOUNTS:
        raise _unknown(key)
    return as_amount(key, value)


def _write(memory: Memory, key: str, value: object) -> None:
    if key not in USER_KEYS:
        path = tuple(key.casefold().split(".", 1))
        memory.store.visit(lambda visit: visit.configure(path, value), create=True)
        return
    try:
        write_value(memory.user_settings, (key,), value)
    except OSError as error:
        raise Refusal(f"Cannot write {describe(error)}.") from error


def _unknown(key: str) -> Refusal:
    sync = [f"{_SYNC}{name}" for name in SYNC_SETTINGS]
    known = ", ".join(["agents", *_AMOUNTS, f"{LIFETIME}TOPIC", *sync, _GIT_HOOK, *USER_KEYS])
    return Refusal(f"There is no setting “{key}”. The settings are: {known}.")
