"""English text that a front end can translate when it shows it.

A phrase is a `str`, so a log, the model and JSON get the English with no further care.
"""

import errno
from collections.abc import Iterable, Mapping


class Phrase(str):
    """The English, with the template and the values that it was made from."""

    template: str
    plural: str
    context: str
    values: Mapping[str, object]


def phrase(template: str, plural: str = "", /, *, context: str = "", **values: object) -> str:
    """With `plural`, the value `n` picks the form. `context` tells two meanings of a word apart."""
    values = {
        name: message_of(value) if isinstance(value, BaseException) else value
        for name, value in values.items()
    }
    made = Phrase((plural if plural and values["n"] != 1 else template).format_map(values))
    made.template, made.plural, made.context, made.values = template, plural, context, values
    return made


def in_sequence(separator: str, parts: Iterable[object]) -> str:
    """As `str.join`, but each part can still be translated."""
    values = {f"part{number}": part for number, part in enumerate(parts)}
    return phrase(separator.join(f"{{{name}}}" for name in values), context="", **values)


def message_of(error: BaseException) -> str:
    """As `str`, but a phrase stays one."""
    return error.args[0] if error.args and isinstance(error.args[0], Phrase) else str(error)


def cause_of(error: OSError) -> str:
    """The system's words for it. Python has them only in English, so the usual ones are here."""
    usual: dict[int | None, str] = {
        errno.EACCES: phrase("Permission denied"),
        errno.ECONNREFUSED: phrase("Connection refused"),
        errno.EISDIR: phrase("Is a directory"),
        errno.ENOENT: phrase("No such file or directory"),
        errno.ENOSPC: phrase("No space left on device"),
        errno.ENOTDIR: phrase("Not a directory"),
        errno.EROFS: phrase("Read-only file system"),
    }
    return usual.get(error.errno) or error.strerror or str(error)
