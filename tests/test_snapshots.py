"""Every screen and dialog, in both sizes and themes, and in Korean. See `make snapshots`."""

import re
from pathlib import Path

import pytest
from pytest_textual_snapshot import SVGImageExtension

from sideroom.core.domain.config import ModelConfig
from sideroom.tui.input.actions import Action
from sideroom.tui.transcript import highlight
from tests import messages
from tests.support.scenes import SCENES, scene_shown

NOW = "2026-11-11T02:30:00.000000Z"
# The names of files, formats, models, providers and tools in the scenes.
NAMES = (
    "Maps old rules.txt png data current Markdown HTML stub large small gpt Gemini Google "
    "LM Studio vLLM English own text"
)


class TopLevelPictures(SVGImageExtension):
    @classmethod
    def dirname(cls, *, test_location):
        return str(Path(__file__).parent.parent / "snapshots" / "test_snapshots")


@pytest.fixture
def set_up(stub, home, monkeypatch):
    monkeypatch.setattr("sideroom.core.domain.times.now", lambda: NOW)
    monkeypatch.setattr(ModelConfig, "host", "127.0.0.1:8080")  # the stub's port varies
    stub.models = ["local"]

    def with_theme(theme):
        settings = f'theme = "{theme}"\ntimezone = "Asia/Seoul"\n'
        (home / "config.toml").write_text(settings + stub.config(context_window=4096, name="local"))

    return with_theme


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
@pytest.mark.parametrize("scene", SCENES)
async def test_screen(scene, size, theme, set_up, stub, core, snapshot):
    set_up(theme)
    async with scene_shown(scene, stub, core, size) as app:
        assert await settled(app) == snapshot.use_extension(TopLevelPictures)


@pytest.fixture(scope="module")
def kept_in_korean():
    """The names of keys, and those that the translation has as they are."""
    texts = [str(each.string) for each in messages.read("ko") if each.id]
    return " ".join(
        [re.sub(r"\{.*?\}|`.*?`", "", " ".join(texts)), *(each.value.keys for each in Action)]
    )


@pytest.mark.parametrize("scene", SCENES)
async def test_korean(scene, set_up, stub, core, home, snapshot, kept_in_korean):
    set_up("dark")
    async with scene_shown(scene, stub, core, (80, 24), "ko") as app:
        assert await settled(app) == snapshot.use_extension(TopLevelPictures)
        shown = set(re.findall("[A-Za-z]{3,}", app.text))
    logged = "".join(path.read_text("utf-8") for path in home.glob("logs/*.jsonl"))
    given = " ".join(re.findall(r'"(?:content|title|sender|model|name)":"((?:\\.|[^"])*)"', logged))
    known = " ".join([kept_in_korean, given, NAMES, *app.app.available_themes])
    if scene == "tools":
        known += Path(__file__).with_name("support").joinpath("mcp_server.py").read_text("utf-8")
    assert not {word for word in shown if word not in known}


async def settled(app):
    """The picture, once nothing but the following of the log is still at work."""
    picture = None
    while True:
        await app.rests()
        await app.pilot.pause()
        last, picture = picture, app.app.export_screenshot()
        if picture == last and not highlight.wanted():
            return picture
