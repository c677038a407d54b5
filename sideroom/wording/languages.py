"""Which languages there are, and choosing one. Each but English is one file in `locales/`."""

import os
import re
import sys
import zlib
from contextlib import suppress
from functools import cache
from gettext import GNUTranslations
from io import BytesIO
from pathlib import Path

from sideroom.core.domain.errors import ConfigError
from sideroom.core.domain.text import one_line
from sideroom.wording.translation import tr, use_catalogue

ENGLISH = "en"
LOCALES = Path(__file__).with_name("locales")


def available() -> list[str]:
    return [ENGLISH, *sorted(path.stem for path in LOCALES.glob("*.po"))]


def own_name(language: str) -> str:
    """What its speakers call it."""
    from babel import Locale

    return Locale.parse(language).get_display_name() or language


def chosen_by(setting: str | None) -> str:
    """The language that `language` in config.toml names, or else the locale."""
    wanted = [setting or "", *_of_locale()]
    return next(filter(None, map(_matching, wanted)), ENGLISH)


def check(setting: str | None) -> None:
    if setting and not _matching(setting):
        raise ConfigError(
            tr(
                "There is no language “{name}”. There are {names}.",
                name=one_line(setting, 40),
                names=", ".join(available()),
            )
        )


def use(language: str) -> None:
    use_catalogue(None if language == ENGLISH else _catalogue(LOCALES / f"{language}.po"))


def in_every_language(english: str) -> list[str]:
    catalogues = map(_catalogue, LOCALES.glob("*.po"))
    return [english, *(each.gettext(english) for each in catalogues)]


def _matching(name: str) -> str | None:
    """The language that a name such as ko, ko-KR or ko_KR.UTF-8 means, if we have it."""
    found = re.match(r"([a-z]{2,3})(?![a-z])(?:[-_]([a-z]+))?", name.strip().lower())
    if found is None:
        return None
    if (language := found[1]) == ENGLISH:
        return ENGLISH
    names = (f"{language}_{(found[2] or '').upper()}", language)
    return next((each for each in names if (LOCALES / f"{each}.po").is_file()), None)


def _of_locale() -> list[str]:
    """In the order of preference, by gettext's rules: the C locale overrules LANGUAGE."""
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if locale in ("C", "POSIX"):
        return []
    return [*os.environ.get("LANGUAGE", "").split(":"), locale or _of_system()]


def _of_system() -> str:
    """Windows sets no variable. The terminals of macOS set LANG from its settings."""
    if sys.platform == "win32":
        import ctypes
        import locale

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return ""


@cache
def _catalogue(path: Path) -> GNUTranslations:
    return GNUTranslations(BytesIO(_compiled(path)))


def _compiled(path: Path) -> bytes:
    """Compiled at first use and kept, as Python does with a module, since Babel is slow to load."""
    source = path.read_bytes()
    kept = path.parent / "__pycache__" / f"{path.stem}.{zlib.crc32(source):08x}.mo"
    with suppress(OSError):
        data = kept.read_bytes()
        if data[-4:] == _checksum(data[:-4]) != _checksum(b""):
            return data
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    write_mo(compiled := BytesIO(), read_po(BytesIO(source)))
    data = compiled.getvalue() + _checksum(compiled.getvalue())
    with suppress(OSError):  # a read-only installation compiles it each time
        kept.parent.mkdir(exist_ok=True)
        kept.write_bytes(data)
    return data


def _checksum(data: bytes) -> bytes:
    """It ends the kept file, which a crash or a second process may have left half written."""
    return zlib.crc32(data).to_bytes(4)
