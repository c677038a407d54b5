"""The API as its reader finds it."""

import inspect

from tests.support.core import SECTIONS


async def test_every_public_call_says_what_it_does(core):
    sections = [type(getattr(core, each)) for each in SECTIONS]
    calls = {
        f"{kind.__name__}.{name}": member
        for kind in (type(core), *sections)
        for name, member in vars(kind).items()
        if not name.startswith("_")
    }
    assert len(calls) > 40
    assert [name for name, member in calls.items() if not inspect.getdoc(member)] == []
