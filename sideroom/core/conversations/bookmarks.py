"""Where each conversation was left, and which was open last. They are files in `desk/`.

They are a convenience, so one that cannot be read or written is no error.
"""

from contextlib import suppress

import msgspec

from sideroom.core.conversations import lifecycle
from sideroom.core.domain.conversations import SampleRoom
from sideroom.core.domain.drafts import Bookmark
from sideroom.core.storage import files, queries
from sideroom.core.storage.store import Store

_LAST = "last"
_SUFFIX = ".bookmark"
_OLD_SUFFIX = ".json"  # up to 0.2.0, with the same fields


def load(store: Store, conversation: str) -> Bookmark:
    for suffix in (_SUFFIX, _OLD_SUFFIX):
        with suppress(OSError, ValueError, msgspec.DecodeError):
            stored = (store.home.desk / (conversation + suffix)).read_bytes()
            return msgspec.json.decode(stored, type=Bookmark)
    return Bookmark()


def save(store: Store, conversation: str, bookmark: Bookmark) -> None:
    with suppress(OSError):
        if store.stamp(conversation):
            files.make_folder(store.home.desk)
            path = store.home.desk / (conversation + _SUFFIX)
            files.replace(path, [msgspec.json.encode(bookmark)])


def rows_seen(store: Store) -> dict[str, int]:
    marked = {
        path.stem for path in store.home.desk.glob("*") if path.suffix in (_SUFFIX, _OLD_SUFFIX)
    }
    return {each: seen for each in marked if (seen := load(store, each).seen) is not None}


def _last_opened(store: Store) -> str | None:
    try:
        return (store.home.desk / _LAST).read_text("utf-8")
    except (OSError, ValueError):
        return None


def where_left(store: Store, script: SampleRoom | None) -> str:
    with store.catalog() as catalog:
        if found := queries.newest_active(catalog, _last_opened(store)):
            return found
    if script and not (store.home.desk.exists() or any(store.home.logs.iterdir())):
        from sideroom.core.conversations import sample

        return sample.create(store, script)
    return lifecycle.create(store, None)  # so that there is always somewhere to write


def remember_opened(store: Store, conversation: str) -> None:
    with suppress(OSError):
        files.make_folder(store.home.desk)
        if _last_opened(store) != conversation:
            files.replace(store.home.desk / _LAST, [conversation.encode()])
