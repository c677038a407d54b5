"""Which parts of an event are what somebody wrote. Ids, times and the like are never changed."""

from collections.abc import Callable
from typing import Any

from sideroom.core.domain.events import Json

Change = Callable[[str, str], str]  # from a field's name and a text in it, to the new text

# A test holds that every other text field of an event is one that is meant to stay.
TEXT_FIELDS = frozenset(
    {"content", "reasoning", "sender", "text", "title", "system", "pins", "heading", "unknown"}
)
TOOL_USE_FIELDS = frozenset({"use", "tool_uses"})
NO_FILE = "0" * 64  # the hash of an attachment whose bytes were deleted

_KEPT_IN_A_TOOL_USE = ("id", "name", "server", "outcome")
_DRAFT_FIELDS = ("parts", "draft", "aside", "queued", "relay")  # the last four are from 0.2.0


def in_event(event: Json, change: Change, known: frozenset[str] | None) -> Json:
    """The event with `change` applied. Any field outside `known` may be a newer version's text."""
    changed = {}
    for name, value in event.items():
        if name in TOOL_USE_FIELDS:
            changed[name] = _each(value, lambda use: _in_tool_use(use, change))
        elif name == "attachments":
            changed[name] = _each(value, lambda each: _in_attachment(each, change))
        elif name == "sources" and isinstance(value, list):  # a changed address leads nowhere
            changed[name] = [each for each in value if _everywhere(each, name, change) == each]
        elif name in TEXT_FIELDS or (known is not None and name not in known):
            changed[name] = _everywhere(value, name, change)
        else:
            changed[name] = _each(value, lambda inner: in_event(inner, change, None))
    return changed


def in_drafts(stored: object, change: Change) -> object:
    """The content of a file of drafts."""

    def in_draft(draft: Json) -> Json:
        typed = {name: draft[name] for name in _DRAFT_FIELDS if name in draft}
        return {**in_event(draft, change, None), **_everywhere(typed, "parts", change)}

    return _each(stored, in_draft)


def _each(value: object, change_object: Callable[[Json], Json]) -> object:
    if isinstance(value, list):
        return [_each(item, change_object) for item in value]
    return change_object(value) if isinstance(value, dict) else value


def _everywhere(value: Any, field: str, change: Change, *, keys: bool = False) -> Any:
    if isinstance(value, list):
        return [_everywhere(item, field, change, keys=keys) for item in value]
    if isinstance(value, dict):
        return {
            change(field, key) if keys else key: _everywhere(item, field, change, keys=keys)
            for key, item in value.items()
        }
    return change(field, value) if isinstance(value, str) else value


def _in_tool_use(use: Json, change: Change) -> Json:
    changed = dict(use)
    for name, value in use.items():
        if name == "attachments":
            changed[name] = _each(value, lambda each: _in_attachment(each, change))
        elif name not in _KEPT_IN_A_TOOL_USE:
            changed[name] = _everywhere(value, "use", change, keys=name == "arguments")
    if changed != use:  # the provider's signed state would no longer fit, and may hold the text
        changed.pop("extra", None)
    return changed


def _in_attachment(attachment: Json, change: Change) -> Json:
    written = {name: attachment[name] for name in ("name", "text") if name in attachment}
    changed: Json = attachment | _everywhere(written, "attachments", change)
    if changed.get("text") != attachment.get("text"):  # the original file has it too
        changed["sha256"] = NO_FILE
        changed.pop("pictures", None)
    return changed
