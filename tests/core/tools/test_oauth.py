"""Signing in to a server, and where its tokens are."""

import pytest

from sideroom.core.api import Sideroom
from sideroom.core.domain.errors import ToolServerError
from sideroom.core.models.credentials import Credentials
from sideroom.tui.browser import open_in_browser
from tests.support.commands import files_holding
from tests.support.tools import Agreeing, calling


async def sign_in(core):
    async def open_url(url):
        open_in_browser(url)

    await core.tools.sign_in("own", open_url)


@pytest.fixture
def vault(monkeypatch):
    kept = {}
    monkeypatch.setattr("keyring.set_password", lambda _, name, key: kept.update({name: key}))
    monkeypatch.setattr("keyring.get_password", lambda _, name: kept.get(name))
    monkeypatch.setattr("keyring.delete_password", lambda _, name: kept.pop(name))
    return kept


async def test_a_reply_opens_no_browser_and_says_how_to_sign_in(core, room, guarded):
    await core.turns.say(room, "Go", user := Agreeing())
    assert ("sideroom sign-in" in user.notes[0], guarded.opened) == (True, [])
    assert (await core.tools.listing_of("own")).needs_sign_in


async def test_tokens_last_are_renewed_and_reach_only_the_keys_file(
    home, core, stub, room, guarded
):
    await sign_in(core)
    guarded.token = "expired"
    stub.script(calling("echo", text="mine is access-" + "secret-2"), "Done.")
    async with Sideroom(home) as later:
        (made,) = (await later.turns.say(room, "Go", Agreeing())).tool_uses
    assert (made["result"], len(guarded.opened)) == ("Echo: mine is [secret]", 1)
    assert files_holding(home, "refresh-secret-") == ["keys.json"]
    assert (home / "keys.json").stat().st_mode & 0o077 == 0
    await core.tools.sign_out("own")
    assert files_holding(home, "refresh-secret-") == []
    assert (await core.tools.listing_of("own")).needs_sign_in


async def test_the_keyring_holds_the_tokens_and_losing_them_means_a_new_sign_in(
    home, core, guarded, vault
):
    for number in (1, 2):
        vault.clear()
        async with Sideroom(home) as window:
            assert (await window.tools.listing_of("own")).needs_sign_in
            await sign_in(window)
            assert (await window.tools.listing_of("own")).tools
        assert f"access-secret-{number}" in str(vault)
    assert files_holding(home, "-secret-") == []
    await core.tools.sign_out("own")
    assert vault == {}


async def test_a_sign_in_that_has_ended_costs_the_call_and_runs_nothing(
    core, stub, own, room, guarded
):
    await sign_in(core)
    await core.turns.say(room, "Hello")
    guarded.token, guarded.issued = "revoked", 9
    stub.script(calling("echo"), "Done.")
    (made,) = (await core.turns.say(room, "Go", Agreeing())).tool_uses
    assert (made["outcome"], "sign-in" in made["result"], own.calls) == ("not_run", True, [])


async def test_a_denial_and_a_server_without_a_sign_in_are_named(core, own, guarded):
    guarded.denies = True
    with pytest.raises(ToolServerError, match="access was denied"):
        await sign_in(core)
    own.name(own=own.entry())
    with pytest.raises(ToolServerError, match="has no sign-in"):
        await sign_in(core)


def test_a_window_does_not_overwrite_tokens_that_another_has_renewed(tmp_path, vault):
    one, other = (Credentials(tmp_path / "keys.json") for _ in range(2))
    assert one.exchange("mcp:a", None, "first")
    assert (other.tokens("mcp:a"), one.exchange("mcp:a", "first", "second")) == ("first", True)
    assert (other.exchange("mcp:a", "first", "stale"), other.tokens("mcp:a")) == (False, "second")
