"""Pins: texts that are sent with every request. They are a setting of the conversation."""

from sideroom.core.domain.conversations import Pin
from sideroom.core.domain.errors import NotFoundError, SideroomError
from sideroom.core.domain.events import SettingsChanged
from sideroom.core.domain.phrases import phrase
from sideroom.core.domain.text import checked_text
from sideroom.core.storage.store import Store
from sideroom.core.storage.view import View

MAX_PINS = 100
MAX_PIN_CHARACTERS = 10_000


def _numbered(view: View) -> list[Pin]:
    return [Pin(number, text) for number, text in enumerate(view.entry.pins, 1)]


def listing(store: Store, conversation: str) -> list[Pin]:
    with store.reading(conversation) as view:
        return _numbered(view)


def add(store: Store, conversation: str, text: str) -> Pin:
    with store.writing(conversation) as journal:
        entry, text = journal.entry, checked_text(text, phrase("pin")).strip()
        entry.require_active()
        if len(text) > MAX_PIN_CHARACTERS:
            raise SideroomError(
                phrase(
                    "A pin holds at most {limit:,} characters, and this text has {count:,}. Pin "
                    "the part that matters.",
                    limit=MAX_PIN_CHARACTERS,
                    count=len(text),
                )
            )
        if text not in entry.pins:
            if len(entry.pins) >= MAX_PINS:
                raise SideroomError(
                    phrase(
                        "A conversation holds at most {limit} pins. Remove one first.",
                        limit=MAX_PINS,
                    )
                )
            journal.commit(SettingsChanged(pins=[*entry.pins, text]))
        return Pin(journal.entry.pins.index(text) + 1, text)


def remove(store: Store, conversation: str, which: Pin | int) -> Pin:
    """A `Pin` is found by its text, since another window may have changed the numbers."""
    with store.writing(conversation) as journal:
        entry, pins = journal.entry, _numbered(journal)
        entry.require_active()
        if isinstance(which, Pin):
            found = [pin for pin in pins if pin.text == which.text]
            missing = phrase("That pin has been removed already.")
        else:
            found = [pin for pin in pins if pin.number == which]
            missing = phrase(
                "There is no pin {which}: “{title}” has {n:,} pin.",
                "There is no pin {which}: “{title}” has {n:,} pins.",
                which=which,
                title=entry.title,
                n=len(pins),
            )
        if not found:
            raise NotFoundError(missing)
        journal.commit(SettingsChanged(pins=[pin.text for pin in pins if pin not in found]))
        return found[0]
