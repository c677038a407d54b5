import pytest

from tests.core.turns.conftest import stub  # noqa: F401 (it judges every request)


@pytest.fixture
async def room(core, stub, own):  # noqa: F811
    made = await core.conversations.create("Room")
    await core.tools.switch(made, ["own"])
    return made
