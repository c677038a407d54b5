"""Any failure as a sentence."""

from sideroom.core.api.crashes import record_crash
from sideroom.core.domain.errors import SideroomError
from sideroom.core.domain.phrases import message_of, phrase
from sideroom.wording.translation import translated


def explain(error: BaseException) -> str:
    return translated(failure_of(error))


def failure_of(error: BaseException) -> str:
    """In English, as a phrase. A failure that nobody foresaw is also written to the error log."""
    if isinstance(error, SideroomError):
        return message_of(error)
    kind = type(error).__name__
    if path := record_crash(error):
        return phrase(
            "Something went wrong ({kind}). Your conversations are safe; details are in {path}.",
            kind=kind,
            path=path,
        )
    return phrase("Something went wrong ({kind}). Your conversations are safe.", kind=kind)
