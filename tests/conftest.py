"""Every test gets its own home, no API keys, and no model address but a loopback one."""

import os
import socket
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, settings

from sideroom.core.api import Sideroom
from sideroom.core.domain import times
from sideroom.wording import languages
from tests.support.core import SyncCore
from tests.support.oauth import behind_a_sign_in, browse
from tests.support.stub_server import StubServer
from tests.support.tools import OwnServer
from tests.support.turns import asks_for_summary, honest

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "deep", settings.get_profile("seeded"), derandomize=False, max_examples=600
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(scope="session")
def refusing_url():
    """A loopback port that is ours and that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, refusing_url):
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_BASE_URL", "_PROXY")) or name == "NO_COLOR":
            monkeypatch.delenv(name)
    monkeypatch.setenv("SIDEROOM_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OLLAMA_HOST", refusing_url)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def english(monkeypatch):
    """Whatever the locale of whoever runs the tests, and whatever an earlier test chose."""
    monkeypatch.setenv("LANGUAGE", "en")
    languages.use("en")


@pytest.fixture(autouse=True)
def downloads(tmp_path, monkeypatch):
    """Stands in for the downloads folder of whoever runs the tests. It is not made yet."""
    monkeypatch.setenv("XDG_DOWNLOAD_DIR", str(folder := tmp_path / "Downloads"))
    monkeypatch.setattr("platformdirs.user_downloads_path", lambda: folder)
    return folder


@pytest.fixture
def stub(home):
    """A model server, set up as the home's default model."""
    with StubServer() as server:
        server.responder = lambda body: honest() if asks_for_summary(body) else "OK"
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text(server.config(context_window=100_000))
        yield server


@pytest.fixture
async def core(home):
    async with Sideroom() as sideroom:
        yield sideroom


@pytest.fixture
def app(home, stub):
    with SyncCore(home) as core:
        yield core


@pytest.fixture(autouse=True)
def system_clipboard(monkeypatch):
    """Stands in for the clipboard of whoever runs the tests."""
    copied = []
    monkeypatch.setattr("pyperclip.copy", copied.append)
    monkeypatch.setattr("PIL.ImageGrab.grabclipboard", lambda: None)
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    return copied


@pytest.fixture
def clock(monkeypatch):
    """The core's clock, which stands on Wednesday 2026-11-11 at 02:18 UTC until it is moved."""

    class Clock:
        moment = datetime(2026, 11, 11, 2, 18, tzinfo=UTC)

        def advance(self, **by):
            self.moment += timedelta(**by)

        def now(self):
            self.advance(microseconds=1)
            return times.stamp(self.moment)

    monkeypatch.setattr(times, "now", (standing := Clock()).now)
    return standing


@pytest.fixture
def calls(monkeypatch):
    """Gives a list that grows with each call of a method."""

    def watch(kind, name):
        seen, method = [], getattr(kind, name)

        def watched(*arguments, **options):
            seen.append(arguments)
            return method(*arguments, **options)

        monkeypatch.setattr(kind, name, watched)
        return seen

    return watch


@pytest.fixture
def own(home):
    """An MCP server, which starts when it is first needed."""
    return OwnServer(home)


@pytest.fixture
def guarded(own, monkeypatch):
    """`own`, over HTTP and behind a sign-in. `opened` has what the browser was given."""

    def open_url(url):
        server.opened.append(url)
        browse(url)

    monkeypatch.setenv("BROWSER", "stand-in")
    monkeypatch.setattr("webbrowser.open", open_url)
    with behind_a_sign_in(own) as server:
        server.opened = []
        yield server
