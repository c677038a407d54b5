"""Changing `config.toml` for the user, keeping their comments and layout."""

from collections.abc import Callable, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock
from tomlkit.items import InlineTable

from sideroom.core.domain.config import Config, ModelConfig
from sideroom.core.domain.errors import DiskError
from sideroom.core.domain.phrases import cause_of, phrase
from sideroom.core.settings.config import parse_config, read_config_text
from sideroom.core.storage import files

LOCK_SECONDS = 10

Table = MutableMapping[str, Any]


def save_model(path: Path, model: ModelConfig, make_default: bool = True) -> None:
    """Add the model, or replace the settings of the one with its key."""

    settings: dict[str, object] = dict(zip(model._fields[1:], model[1:], strict=True))
    settings["headers"] = model.headers and dict(model.headers)
    given = {name: value for name, value in settings.items() if value is not None}

    def change(document: Table, before: Config) -> str | None:
        # A lone model is the default without being named, and must stay so beside a second.
        if default := model.key if make_default else before.model:
            _put(document, "model", default)
        name = _as_written(document, "models")
        if model.key in before.models:
            for setting, value in settings.items():
                _put(document[name][model.key], setting, value)
        elif isinstance(document.get(name), InlineTable):
            document[name][model.key] = given
        else:  # tomlkit would put it in the middle of a model written with dotted keys
            return "\n" + tomlkit.dumps({name: {model.key: given}})
        return None

    _edit(path, change)


def save_setting(path: Path, name: str, value: str | None) -> None:
    """Set a top-level setting such as `theme`, or remove it with None."""
    _edit(path, lambda document, _: _put(document, name, value))


def rewrite(path: Path, change: Callable[[str], str]) -> None:
    """Replace a small private file's text in one step, one process at a time."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock"), LOCK_SECONDS, mode=0o600):
            text = change(read_config_text(path)).encode(errors="replace")
            files.replace(path.resolve(), [text], durably=True)  # a link stays a link
    except OSError as error:
        cause = cause_of(error) if error.strerror else phrase("it is in use")
        raise DiskError(phrase("Cannot write {path}: {cause}.", path=path, cause=cause)) from None


def _edit(path: Path, change: Callable[[Table, Config], str | None]) -> None:
    """`change` alters the document, and may return text to add at the file's end."""

    def edited(text: str) -> str:
        before = parse_config(text, path)
        document = tomlkit.parse(text and text.replace("\r\n", "\n").removesuffix("\n") + "\n")
        added = change(document, before) or ""
        result = tomlkit.dumps(document) + added
        parse_config(result, path)  # never write what could not be read back
        return result.replace("\n", "\r\n") if "\r\n" in text else result

    rewrite(path, edited)


def _put(table: Table, name: str, value: object) -> None:
    name = _as_written(table, name)
    if value is None:
        table.pop(name, None)
    elif table.get(name) != value:
        table[name] = value


def _as_written(table: Table, name: str) -> str:
    return next((written for written in table if written.lower() == name), name)
