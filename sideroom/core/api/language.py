"""The one setting that is needed before anything else, even for `--help`. It imports little."""

from contextlib import suppress

from sideroom.core.storage.home import Home

_MOST_BYTES = 1 << 20


def language_setting() -> str | None:
    """`language` in config.toml. A fault in the file is told later, when all of it is read."""
    with suppress(OSError, ValueError, RecursionError), Home.locate().config.open("rb") as file:
        text = file.read(_MOST_BYTES).decode("utf-8-sig")
        if "language" in text.lower():
            import tomllib

            for name, value in tomllib.loads(text).items():
                if name.lower() == "language" and isinstance(value, str):
                    return value.strip() or None
    return None
