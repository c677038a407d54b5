"""The tools that the user has allowed for good, in one conversation.

They are in `desk/` and not in the log. So no branch, import or second computer's log brings a
permission with it, and losing them only means being asked again.
"""

from collections.abc import Callable
from pathlib import Path

import msgspec

from sideroom.core.domain.tools import ToolName
from sideroom.core.storage import files
from sideroom.core.storage.store import Store


class Grant(msgspec.Struct, frozen=True):
    server: str
    name: str
    fingerprint: str  # of the server's entry when the user agreed

    @property
    def tool(self) -> ToolName:
        return ToolName(self.server, self.name)


def granted(store: Store, conversation: str) -> list[Grant]:
    try:
        return msgspec.json.decode(_path(store, conversation).read_bytes(), type=list[Grant])
    except (OSError, ValueError, msgspec.DecodeError):
        return []


def grant(store: Store, conversation: str, new: Grant) -> None:
    _change(store, conversation, lambda all_: [*(g for g in all_ if g.tool != new.tool), new])


def revoke(store: Store, conversation: str, tool: ToolName) -> None:
    _change(store, conversation, lambda all_: [g for g in all_ if g.tool != tool])


def _change(store: Store, conversation: str, change: Callable[[list[Grant]], list[Grant]]) -> None:
    with files.disk_errors(store.home.desk), store.existing(conversation):
        files.make_folder(store.home.desk)
        data = msgspec.json.encode(change(granted(store, conversation)))
        files.replace(_path(store, conversation), [data], durably=True)


def _path(store: Store, conversation: str) -> Path:
    return store.home.desk / f"{conversation}.allowed"
