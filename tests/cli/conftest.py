import pytest

from tests.support.shell import Shell


@pytest.fixture
def sh(capsys, monkeypatch):
    monkeypatch.setattr("gc.freeze", lambda: None)
    return Shell(capsys, monkeypatch)
