"""What is loaded after the first paint, so that its first use is as quick as any other."""

import gc
from functools import cache
from importlib import import_module

_MODULES = ("sideroom.tui.screens.rooms", "sideroom.tui.screens.search", "sideroom.core.search")


@cache
def load() -> None:
    """Slow: call it in a thread."""
    for module in _MODULES:
        import_module(module)
    gc.freeze()  # or a later key would wait while the collector looks through all that is loaded
