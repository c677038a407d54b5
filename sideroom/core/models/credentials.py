"""Which API key goes to which server, and where a typed key is kept.

The keys file maps an address to its key, or to a note that the key is in the system's keyring.
So the keyring, which is slow and may ask for a password, is opened only when it has the key.
The tokens of MCP servers are kept in the same way, under names that start with `mcp:`.
"""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from sideroom.core.domain import times
from sideroom.core.domain.config import ModelConfig
from sideroom.core.domain.errors import ConfigError, ModelError
from sideroom.core.domain.phrases import phrase
from sideroom.core.settings import addresses, servers
from sideroom.core.settings.config import read_config_text

KEYRING_SERVICE = "sideroom"
MAX_KEY_LENGTH = 8192
MIN_SECRET_LENGTH = 8

Entries = dict[str, dict[str, str]]


class Credentials:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._fetched: dict[tuple[str, str], str] = {}  # by address and time of storing

    def key_for(self, model: ModelConfig, typed: str | None = None) -> str | None:
        """The typed key, the named variable's, the stored one, or the service's usual one."""
        if typed and typed.strip():
            return _checked(typed, phrase("The API key"))
        if model.api_key_env:
            return _from_variable(model.api_key_env, model)
        if stored := self._stored(addresses.identity(model.base_url)):
            return _checked(stored, phrase("The stored API key"))
        service = servers.hosted(model.base_url)
        if service is None or not service.key_variables:
            return None
        return _from_variable(service.key_variable() or service.key_variables[0], model)

    def is_slow(self, model: ModelConfig) -> bool:
        """Whether `key_for` may have to wait for the keyring."""
        if model.api_key_env:
            return False
        address = addresses.identity(model.base_url)
        since = self._entry(address).get("keyring")
        return since is not None and (address, since) not in self._fetched

    def store(self, base_url: str, key: str) -> Literal["keyring", "file"]:
        from sideroom.core.settings.editing import rewrite

        key, address = _checked(key, phrase("The API key")), addresses.identity(base_url)
        entry = _keep(address, key)
        rewrite(self.path, lambda text: json.dumps(self._parse(text) | {address: entry}, indent=2))
        return "keyring" if "keyring" in entry else "file"

    def exchange(self, name: str, expected: str | None, secret: str | None) -> bool:
        """Replace or delete a stored secret, unless another process has changed it meanwhile."""
        from sideroom.core.settings.editing import rewrite

        is_as_expected = False

        def change(text: str) -> str:
            nonlocal is_as_expected
            entries = self._parse(text)
            if is_as_expected := self.tokens(name) == expected:
                was_in_keyring = "keyring" in entries.pop(name, {})
                entries |= {} if secret is None else {name: _keep(name, secret)}
                if was_in_keyring and "keyring" not in entries.get(name, {}):
                    _delete_from_keyring(name)
            return json.dumps(entries, indent=2)

        rewrite(self.path, change)
        return is_as_expected

    def tokens(self, name: str) -> str | None:
        """None also if the keyring is locked or has lost them, so that a new sign-in is offered."""
        try:
            return self._stored(name)
        except ModelError:
            return None

    def _stored(self, address: str) -> str | None:
        entry = self._entry(address)
        if "keyring" not in entry:
            return entry.get("key")
        version = (address, entry["keyring"])
        if version not in self._fetched:
            self._fetched[version] = _from_keyring(address)
        return self._fetched[version]

    def _entry(self, address: str) -> dict[str, str]:
        return self._parse(read_config_text(self.path)).get(address, {})

    def _parse(self, text: str) -> Entries:
        try:
            entries: Entries = json.loads(text.strip() or "{}")
            if all(isinstance(v, str) for entry in entries.values() for v in entry.values()):
                return entries
        except (ValueError, AttributeError, RecursionError):
            pass
        raise ConfigError(
            phrase("{path} is damaged. Delete it and enter your API keys again.", path=self.path)
        )


def extra_headers(model: ModelConfig) -> tuple[dict[str, str], list[str]]:
    """The model's headers with their variables filled in, and the texts that may be secrets."""
    secrets: list[str] = []

    def fill(variable: re.Match[str]) -> str:
        name = variable[1]
        if not os.environ.get(name, "").strip():
            raise ModelError(
                phrase(
                    "A header of model “{key}” needs {name}, which is not set.",
                    key=model.key,
                    name=name,
                )
            )
        secrets.append(_checked(os.environ[name], name))
        return secrets[-1]

    written = model.headers or ()
    headers = {name.lower(): re.sub(r"\$\{(\w+)\}", fill, value) for name, value in written}
    words = (word for value in headers.values() for word in value.split())
    return headers, secrets + [word for word in words if len(word) >= MIN_SECRET_LENGTH]


def _keep(address: str, secret: str) -> dict[str, str]:
    """Put it in the keyring if that works. Gives its entry for the keys file."""
    with suppress(Exception):  # each backend fails in its own way
        import keyring

        keyring.set_password(KEYRING_SERVICE, address, secret)
        if keyring.get_password(KEYRING_SERVICE, address) == secret:
            return {"keyring": times.now()}
    return {"key": secret}


def _delete_from_keyring(address: str) -> None:
    with suppress(Exception):  # each backend fails in its own way
        import keyring

        keyring.delete_password(KEYRING_SERVICE, address)


def _from_keyring(address: str) -> str:
    try:
        import keyring

        key = keyring.get_password(KEYRING_SERVICE, address)
    except Exception:  # each backend fails in its own way
        key = None
    if not key:
        raise ModelError(
            phrase(
                "The system keyring did not give the API key for {address}. Unlock the keyring, "
                "or set the model up again.",
                address=address,
            )
        )
    return key


def _from_variable(name: str, model: ModelConfig) -> str:
    if not os.environ.get(name, "").strip():
        raise ModelError(
            phrase(
                "There is no API key for {origin}: {name} is not set. Set it, or set the model up "
                "again.",
                origin=addresses.origin(model.base_url),
                name=name,
            )
        )
    return _checked(os.environ[name], name)


def _checked(key: str, what: str) -> str:
    """A key that cannot be a header would come back quoted in the HTTP library's error."""
    key = key.strip()
    if not (key.isascii() and key.isprintable() and 0 < len(key) <= MAX_KEY_LENGTH):
        raise ModelError(
            phrase(
                "{what} is empty, too long or has odd characters in it. Copy it again.", what=what
            )
        )
    return key
