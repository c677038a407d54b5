"""Every screen and dialog, in both sizes and both themes. `make snapshots` renews the pictures."""

from pathlib import Path

import pytest
from pytest_textual_snapshot import SVGImageExtension

from sideroom.core.domain.config import ModelConfig
from sideroom.tui.transcript import highlight
from tests.support.scenes import SCENES, scene_shown

NOW = "2026-11-11T02:30:00.000000Z"


class TopLevelPictures(SVGImageExtension):
    @classmethod
    def dirname(cls, *, test_location):
        return str(Path(__file__).parent.parent / "snapshots" / "test_snapshots")


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
@pytest.mark.parametrize("scene", SCENES)
async def test_screen(scene, size, theme, stub, core, home, snapshot, monkeypatch):
    monkeypatch.setattr("sideroom.core.domain.times.now", lambda: NOW)
    monkeypatch.setattr(ModelConfig, "host", "127.0.0.1:8080")  # the stub's port varies
    settings = f'theme = "{theme}"\ntimezone = "Asia/Seoul"\n'
    stub.models = ["local"]
    (home / "config.toml").write_text(settings + stub.config(context_window=4096, name="local"))
    async with scene_shown(scene, stub, core, size) as app:
        assert await settled(app) == snapshot.use_extension(TopLevelPictures)


async def settled(app):
    """The picture, once nothing but the following of the log is still at work."""
    picture = None
    while True:
        await app.rests()
        await app.pilot.pause()
        last, picture = picture, app.app.export_screenshot()
        if picture == last and not highlight.wanted():
            return picture
