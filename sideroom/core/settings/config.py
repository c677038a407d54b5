"""Reading `config.toml`. Every command does this, so it imports little."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from sideroom.core.domain.config import Config, ModelConfig
from sideroom.core.domain.errors import ConfigError
from sideroom.core.domain.events import Json
from sideroom.core.domain.phrases import cause_of, in_sequence, phrase
from sideroom.core.domain.text import one_line
from sideroom.core.domain.times import Zone
from sideroom.core.settings import addresses, servers

PROVIDERS = ("openai", "anthropic", "ollama")
MAX_CONFIG_BYTES = 256 * 1024
MAX_TOKENS = 1_000_000_000

_SETTINGS = ("model", "models", "timezone", "theme", "language", "keys")
_OWN_HEADERS = ("content-length", "transfer-encoding")
_WHOLE_NUMBER = r"([0-9]{1,10}|[0-9]{1,3}([,_ ][0-9]{3}){1,3})(\.0)?"  # in quotes or not
_KEY_LIKE = r"(?i:\bsk-)|(?=[A-Za-z0-9]*[0-9])[A-Za-z0-9]{16}|[A-Za-z0-9]{24}|AIza"


def load_config(path: Path) -> Config:
    return parse_config(read_config_text(path), path)


def read_config_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_CONFIG_BYTES + 1)
        if len(data) > MAX_CONFIG_BYTES:
            raise ConfigError(
                phrase(
                    "{path} is larger than {limit} KB.", path=path, limit=MAX_CONFIG_BYTES // 1024
                )
            )
        return unicodedata.normalize("NFC", data.decode("utf-8-sig"))  # as names are typed
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise ConfigError(
            phrase("Cannot read {path}: {cause}.", path=path, cause=cause_of(error))
        ) from None
    except UnicodeDecodeError:
        raise ConfigError(
            phrase("{path} is not UTF-8 text. Save it as UTF-8.", path=path)
        ) from None


def parse_config(text: str, path: Path) -> Config:
    try:
        return _config(tomllib.loads(text))
    except RecursionError:
        raise ConfigError(phrase("{path} is nested too deeply.", path=path)) from None
    except ValueError as error:
        cause = re.sub(r"'([^']*)'", lambda quoted: _shown(quoted[1]), str(error))
        told = phrase("{path} is not valid TOML: {cause}.", path=path, cause=one_line(cause))
        raise ConfigError(
            in_sequence(" ", filter(None, [told, _look_alike(text, cause)]))
        ) from None
    except ConfigError as error:
        raise ConfigError(phrase("{path}: {error}", path=path, error=error)) from None


def _look_alike(text: str, cause: str) -> str:
    """What a word processor or a web page puts in, and the eye cannot tell from what TOML wants."""
    if place := re.search(r"line (\d+), column (\d+)", cause):
        character = re.split(r"\r?\n", text)[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if character in ("“", "”", "‘", "’"):
            return phrase('That is a curly quote: type a straight one, ".')
        if character == "\r":
            return phrase("Its lines end in CR alone: save it with LF or CRLF.")
        if not character.isprintable():
            return phrase(
                "That is the invisible character U+{ord:04X}: type a space for it.",
                ord=ord(character),
            )
    return ""


def _config(raw: Json) -> Config:
    settings = _settings(raw, _SETTINGS, "")
    tables = _table(settings.get("models", {}), "models")
    models = {key: model_config(key, table) for key, table in tables.items()}
    keys = _table(settings.get("keys", {}), "keys")
    return Config(
        model=_default_model(_text(settings, "model"), models),
        models=models,
        zone=_zone(_text(settings, "timezone")),
        theme=_text(settings, "theme"),
        language=_text(settings, "language"),
        keys={action.lower(): _key_list(action, value) for action, value in keys.items()},
    )


def model_config(key: str, settings: object) -> ModelConfig:
    """Check one model's settings and fill in the defaults."""
    where = _shown(key)
    if not isinstance(settings, dict):
        raise ConfigError(phrase("each model needs one table of its own, such as [models.local]."))
    if any(
        isinstance(value, dict) and name.lower() != "headers" for name, value in settings.items()
    ):
        raise ConfigError(
            phrase(
                'a model whose name has a dot needs quotes: [models."{key}.…"].', key=one_line(key)
            )
        )
    settings = _settings(settings, ModelConfig._fields[1:], where)
    provider = (_text(settings, "provider", where) or "").lower()
    if provider not in PROVIDERS:
        setting = _setting("provider", where)
        told = (
            phrase("{setting} is {provider}.", setting=setting, provider=_shown(provider))
            if provider
            else phrase("{setting} is missing.", setting=setting)
        )
        advice = phrase('Use "anthropic", "ollama", or "openai" for any OpenAI-compatible server.')
        raise ConfigError(in_sequence(" ", [told, advice]))
    name = _text(settings, "name", where)
    if name is None:
        raise ConfigError(
            phrase(
                "{setting} is missing. It is what the server calls the model.",
                setting=_setting("name", where),
            )
        )
    base_url, key_name = _address(provider, settings, where)
    window = _tokens(settings, "context_window", where)
    output = _tokens(settings, "max_output_tokens", where)
    headers = _headers(settings.get("headers", {}), where)
    vision = _flag(settings, "vision", where)
    return ModelConfig(
        key, provider, name, base_url, window, key_name, output, headers or None, vision
    )


def _headers(table: object, where: str) -> tuple[tuple[str, str], ...]:
    """No value is ever quoted in an error: it may be a secret."""
    if not isinstance(table, dict):
        raise ConfigError(
            phrase(
                '{setting} must be a table, such as {{ x-team = "north" }}.',
                setting=_setting("headers", where),
            )
        )
    headers: dict[str, tuple[str, str]] = {}
    for name, value in table.items():
        what = _setting(phrase("header {name}", name=_shown(name)), where)
        if not re.fullmatch(r"[A-Za-z0-9_.-]+", name) or name.lower() in _OWN_HEADERS:
            raise ConfigError(phrase("{what} is not a header that can be set.", what=what))
        if name.lower() in headers:
            raise ConfigError(phrase("{what} is set twice.", what=what))
        if type(value) not in (str, int) or not re.fullmatch(r"[ -~]*", str(value).strip()):
            raise ConfigError(phrase("{what} must be one line of ASCII text in quotes.", what=what))
        headers[name.lower()] = name, str(value).strip()
    return tuple(headers.values())


def _address(provider: str, settings: Json, where: str) -> tuple[str, str | None]:
    url, source = _text(settings, "base_url", where), _setting("base_url", where)
    key_name = _text(settings, "api_key_env", where)
    if key_name and (not re.fullmatch(r"[A-Za-z_]\w*", key_name) or re.search(_KEY_LIKE, key_name)):
        raise ConfigError(
            phrase(
                "{setting} must name an environment variable, not hold the key itself.",
                setting=_setting("api_key_env", where),
            )
        )
    if url is None and provider == "ollama":
        url, source = addresses.ollama(), "OLLAMA_HOST"
    elif url is None:
        service = next(each for each in servers.HOSTED if each.provider == provider)
        url, source = service.address(), service.url_variable
        if url != service.url:  # the two variables are set as a pair
            key_name = key_name or service.key_variable()
    if not addresses.is_valid(url):
        raise ConfigError(
            phrase("{source} must be an address such as http://127.0.0.1:8080/v1.", source=source)
        )
    return url.rstrip("/"), key_name


def _default_model(name: str | None, models: Mapping[str, ModelConfig]) -> str | None:
    if name is None:
        return next(iter(models)) if len(models) == 1 else None
    if name in models:
        return name
    alike = [key for key in models if key.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    choices = ", ".join(map(_shown, models)) or phrase("none")
    raise ConfigError(
        phrase(
            "model {name} has no table under [models]. Defined: {choices}.",
            name=_shown(name),
            choices=choices,
        )
    )


def _zone(name: str | None) -> Zone:
    if name is None:
        return None
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        for known in zoneinfo.available_timezones():
            if known.lower() == name.lower().replace(" ", "_"):
                return zoneinfo.ZoneInfo(known)
    raise ConfigError(
        phrase('timezone {name} is unknown. Use a name such as "Asia/Seoul".', name=_shown(name))
    )


def _key_list(action: str, value: object) -> str:
    names: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(name, str) for name in names):
        raise ConfigError(
            phrase(
                '{action} under [keys] must be text, such as "ctrl+b, f2".', action=_shown(action)
            )
        )
    return ",".join(filter(None, map(str.strip, ",".join(names).split(","))))


def _settings(table: Json, known: Collection[str], where: str) -> Json:
    """The table with its names in lower case, all of them known."""
    settings: Json = {}
    for written, value in table.items():
        name = written.lower()
        if name in settings:
            raise ConfigError(phrase("{setting} is set twice.", setting=_setting(name, where)))
        if name not in known:
            raise ConfigError(
                phrase(
                    "unknown setting {setting}. {advice}",
                    setting=_setting(_shown(written), where),
                    advice=_advice(name, known),
                )
            )
        settings[name] = value
    return settings


def _advice(name: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    if name in _SETTINGS:
        return phrase("It belongs at the top of the file, above the first [table].")
    if name == "api_key":
        return phrase(
            "Keys are not kept in this file: use api_key_env, or set the model up in the app."
        )
    close = get_close_matches(name[:100], known, 1)
    return (
        phrase("Did you mean {close}?", close=close[0])
        if close
        else phrase("The settings are {names}.", names=", ".join(known))
    )


def _table(value: object, name: str) -> Json:
    if not isinstance(value, dict):
        raise ConfigError(phrase("{name} must be a table, written [{name}].", name=name))
    return value


def _text(settings: Json, name: str, where: str = "") -> str | None:
    value = settings.get(name, "")
    if not isinstance(value, str):
        raise ConfigError(
            phrase("{setting} must be text in quotes.", setting=_setting(name, where))
        )
    return value.strip() or None


def _tokens(settings: Json, name: str, where: str) -> int | None:
    written = str(settings.get(name, "")).strip()
    if not written:
        return None
    found = re.fullmatch(_WHOLE_NUMBER, written)
    number = int(re.sub(r"\D", "", found[1])) if found else 0
    if not 0 < number <= MAX_TOKENS:
        raise ConfigError(
            phrase(
                "{setting} must be a whole number from 1 to {limit:,}.",
                setting=_setting(name, where),
                limit=MAX_TOKENS,
            )
        )
    return number


def _flag(settings: Json, name: str, where: str) -> bool | None:
    written = str(settings.get(name, "")).strip().lower()
    if written not in ("", "true", "false"):
        raise ConfigError(phrase("{setting} must be true or false.", setting=_setting(name, where)))
    return written == "true" if written else None


def _setting(name: str, model: str) -> str:
    return phrase("{name} of model {model}", name=name, model=model) if model else name


def _shown(value: str) -> str:
    """Quote what the user wrote, unless it may be a key pasted in the wrong place."""
    return phrase("(hidden)") if re.search(_KEY_LIKE, value[:200]) else f'"{one_line(value, 60)}"'
