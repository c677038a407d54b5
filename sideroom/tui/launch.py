"""Starts the app with its first screen already read, so that the first paint is the real one."""

import os

from sideroom.core.crashes import explain
from sideroom.core.errors import SideroomError
from sideroom.core.facade import Sideroom
from sideroom.tui.keymap import Keymap


async def launch(core: Sideroom, conversation: str | None, at: str | None) -> None:
    # Textual reads these as it is imported. Its own Kitty keyboard mode drops long texts that an
    # input method commits (see `SideroomApp.ask_for_plain_kitty_keys`), and at 60 frames a second
    # a key that is typed during a reply waits up to 17 ms for its turn.
    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    os.environ.setdefault("TEXTUAL_FPS", "500")
    keymap = Keymap(core.config.keys)

    from sideroom.tui.app import SideroomApp

    app = await SideroomApp.at(core, keymap, conversation, at)
    await app.run_async()
    if app.failure:
        raise SideroomError(explain(app.failure))
