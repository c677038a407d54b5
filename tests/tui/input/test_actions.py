"""Every action in the table has a key that does what its title says."""

from pathlib import Path

import pytest
from textual import events

from sideroom.core.domain.errors import ConfigError
from sideroom.tui.input.actions import Action
from sideroom.tui.input.keymap import Keymap
from tests.support.rows import import_rows
from tests.support.scenes import scene_shown
from tests.support.turns import held_back, turns, use_model
from tests.support.window import window

A = Action
EDITED = ["tab", "e", "!", "enter", None, "tab", "k"]  # None waits for the reply

# The scene to start in, the keys that make the action available, and a text that its key then
# brings to the screen. With "-" in front, the key takes the text away.
EFFECTS = {
    A.SEND: ("branch", [], "그러면 배를"),
    A.NEW_LINE: ("branch", [], "│      "),
    A.CANCEL_EDIT: ("room", ["tab", "e"], "-editing your message"),
    A.EDITOR: ("room", [], "cannot run an editor"),
    A.OLDER_MESSAGE: ("room", [], "│ 북쪽 길로 가면"),
    A.NEWER_MESSAGE: ("room", ["up", "up"], "│ 북쪽 길로 가면"),
    A.EDIT: ("room", ["tab", "k"], "editing your message"),
    A.AGAIN: ("failure", [], "version 2/2"),
    A.PREVIOUS_VERSION: ("room", [*EDITED, "k"], "version 1/2"),
    A.NEXT_VERSION: ("room", [*EDITED, "k", "["], "version 2/2"),
    A.COMPARE: ("try", ["ctrl+o"], "⑂ TRY"),
    A.TRY: ("try_models", ["escape"], "⑂ TRY"),
    A.TRY_MODELS: ("room", [], "Try with which models?"),
    A.NEXT_COLUMN: ("try", [], "▸ gpt-4o"),
    A.PREVIOUS_COLUMN: ("try", [], "▸ small"),
    A.KEEP: ("try", [], "discarded 2 others"),
    A.RELAY_REPLY: ("try", [], "2 relays"),
    A.OPEN_COLUMN: ("try", [], "⑂ BRANCH"),
    A.TICK: ("try_models", [], "Asks 2"),
    A.FEWER_TIMES: ("try_models", [], "Asks 2"),
    A.MORE_TIMES: ("try_models", [], "stub × 2"),
    A.BRANCH: ("room", [], "⑂ BRANCH"),
    A.BRANCH_HERE: ("room", ["tab", "home"], "2 borrowed"),
    A.PRIVATE_BRANCH: ("room", ["tab"], "no link back"),
    A.BACK: ("branch", [], "ROOM  Game room"),
    A.RELAY: ("branch", [], "What was worth keeping?"),
    A.DISCARD: ("branch", [], "Discarded “Try the north road”"),
    A.UNDO: ("discarded", [], "⑂ BRANCH"),
    A.BRANCHES: ("room", ["tab"], "Type to narrow"),
    A.PREVIOUS_BRANCH: ("siblings", [], "branch 2 of 3"),
    A.NEXT_BRANCH: ("siblings", [], "branch 1 of 3"),
    A.RELAYS: ("room", ["tab"], "Relays received: 1"),
    A.RELAYED: ("branch", ["tab"], "Relay to Game room"),
    A.NOTICES: ("room", ["tab"], "The map was updated."),
    A.HELD: ("held", ["escape"], "The backup is done."),
    A.RELAY_SOURCE: ("room", ["tab"], "⑂ BRANCH"),
    A.LEAVE_SUMMARY: ("summary", [], "-Summary ✕"),
    A.CHAPTER_START: ("summary", [], "어디서 시작할까"),
    A.CONTENTS: ("summary", [], "› 지금까지"),
    A.TO_TRANSCRIPT: ("room", [], "Letters are commands now"),
    A.TO_COMPOSER: ("room", ["tab"], "Write a message"),
    A.PAGE_UP: ("room", [], "-봄에 잠긴다"),
    A.PAGE_DOWN: ("help", [], "-never ends"),
    A.ROW_UP: ("models", ["down"], "▌stub"),
    A.ROW_DOWN: ("models", [], "▌Set up"),
    A.FIRST_ROW: ("room", ["tab"], "Summary of everything earlier"),
    A.LAST_ROW: ("record", [], "봄에 잠긴다"),
    A.SEARCH: ("room", [], "Type to search"),
    A.NEXT_HIT: ("search", ["enter"], "“길”: 2 of 3"),
    A.PREVIOUS_HIT: ("search", ["down", "enter"], "“길”: 1 of 3"),
    A.RECORD: ("room", ["tab"], "Record ✕"),
    A.JUMP: ("room", ["tab"], "Jump to a date"),
    A.FOLD: ("record", ["j", "j", "j"], "▾ 55 characters"),
    A.RECALLED: ("recalled", [], "Type to narrow"),
    A.COPY: ("room", ["tab"], "Copied the message"),
    A.COPY_CODE: ("room", ["tab", "k"], "Copied the code"),
    A.ATTACH: ("room", ["tab"], "1 of "),
    A.PICK_FILE: ("mention", [], "Image: 지도 [1].png"),
    A.PASTE_IMAGE: ("room", [], "holds no image"),
    A.DETACH: ("attaching", [], "Removed “rules.txt”"),
    A.DETACH_ONE: ("attaching", ["tab"], "Type to narrow"),
    A.OPEN_ATTACHMENT: ("attached", ["tab", "k"], "Type to narrow"),
    A.SUMMARY: ("room", ["tab"], "Summary ✕"),
    A.CORRECT: ("summary", [], "Correct the summary"),
    A.PIN: ("room", ["tab"], "1 pin"),
    A.PINS: ("room", ["tab"], "No pins yet"),
    A.UNPIN: ("pins", [], "Remove this pin?"),
    A.RECALL: ("room", ["tab"], "What the model can recall"),
    A.COMPACT: ("room", [], "8 messages"),
    A.RENAME: ("room", [], "Rename"),
    A.MODEL: ("room", [], "Model for this conversation"),
    A.SYSTEM_PROMPT: ("room", ["tab"], "System prompt"),
    A.USAGE: ("room", ["tab"], "Context: about"),
    A.EFFORT: ("room", ["tab"], "How hard the model thinks"),
    A.NOTICE: ("room", ["tab"], "starts no reply"),
    A.AIR: ("room", ["tab"], "ON AIR"),
    A.EXPORT: ("room", ["tab"], "Every turn"),
    A.TRANSFER: ("room", ["tab"], "Copied the context"),
    A.MAKE_ROOM: ("branch", [], "ROOM  Try the north road"),
    A.ERASE: ("room", ["tab"], "Erase this whole message?"),
    A.ERASE_TEXT: ("room", ["tab"], "Erase a text everywhere"),
    A.TOOLS: ("room", ["tab"], "Web search"),
    A.ALLOW_ONCE: ("call_question", [], "그러면 배를"),
    A.ALLOW_ALWAYS: ("call_question", [], "그러면 배를"),
    A.DECLINE: ("call_question", [], "그러면 배를"),
    A.ROOMS: ("room", [], "ROOMS"),
    A.OPEN: ("rooms", ["down"], "⑂ BRANCH"),
    A.NEW_ROOM: ("room", [], "A name, or leave it"),
    A.NEW_CHAT: ("rooms", [], "CHAT  New chat"),
    A.IMPORT_FILE: ("room", [], "SillyTavern"),
    A.MARK: ("rooms", [], "1 marked"),
    A.MARK_ALL: ("rooms", [], "2 marked"),
    A.UNMARK: ("rooms", ["tab"], "-1 marked"),
    A.EMPTY_TRASH: ("trash", [], "Empty the trash?"),
    A.PUT_AWAY: ("rooms", [], "Archived “Game room"),
    A.RESTORE: ("trash", [], "Restored “Try the north road”"),
    A.PURGE: ("trash", [], "Delete for good?"),
    A.TRASH: ("rooms", [], "TRASH AND ARCHIVE"),
    A.ACCEPT: ("new_room", [], "ROOM  새 방"),
    A.AGREE: ("purge", [], "are empty"),
    A.DRAFT: ("relay", [], "nothing to draft from"),
    A.RELAY_ROOM: ("relay", [], "Relay to"),
    A.RELAY_DISCARD: ("relay", [], "The branch is discarded"),
    A.SCOPE: ("search", [], "SEARCH  everywhere"),
    A.SPEAKER: ("search", [], "Only messages from"),
    A.DAYS: ("search", [], "Only messages of"),
    A.FORMAT: ("export", [], ".jsonl"),
    A.REASONING: ("export", [], "Without the reasoning"),
    A.COMPLETE: ("import", [*"ho"], "│ home/"),
    A.REPORT: ("imported", [], "-Trip to Jeju"),
    A.MAKE_DEFAULT: ("models", [*"large"], "Make it the default?"),
    A.CLOSE: ("help", [], "-never ends"),
    A.THEME: ("room", ["tab"], "sideroom-light"),
    A.LANGUAGE: ("room", ["tab"], "한국어"),
    A.PALETTE: ("room", [], "Type to narrow"),
    A.HELP: ("room", [], "never ends"),
}
# These need more than a scene, and have tests of their own.
OTHERS = {A.SIGN_IN, A.IMPORT_COPIES, A.STOP, A.CATCH_UP, A.COPY_SELECTION, A.QUIT}


async def press_key_of(app, action):
    screen = app.app.top
    key = app.app.keymap.key_for(action, typing=bool(screen.field), available=screen.available())
    assert key, f"{action} has no key here:\n{app.text}"
    await app.press(key)


@pytest.mark.parametrize("action", [a for a in Action if a not in OTHERS], ids=lambda a: a.setting)
async def test_its_key_has_its_effect(action, stub, core, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene, keys, effect = EFFECTS[action]
    text, comes = effect.removeprefix("-"), not effect.startswith("-")
    async with scene_shown(scene, stub, core, (100, 18)) as app:
        for key in keys:
            await (app.press(key) if key else app.rests())
        await app.until(lambda: (text in app.text) != comes)
        await press_key_of(app, action)
        await app.until(lambda: (text in app.text) == comes)


async def test_the_keys_that_agree_to_a_catch_up_stop_it_and_quit(stub, core, home):
    use_model(home, stub, 2000, summary=held_back("Never"))
    async with window(core, await import_rows(core, turns(30, 1500))) as app:
        await app.press("f4")
        await app.sees("Catch up")
        await press_key_of(app, A.CATCH_UP)
        await app.sees("Compacting")
        await press_key_of(app, A.STOP)
        await app.loses("Compacting")
        app.app.post_message(events.Key(app.app.keymap.key_for(A.QUIT), None))
        await app.until(lambda: not app.app.is_running)


async def test_the_key_that_copies_the_selection(core):
    async with window(core, await import_rows(core, [("user", "Drag over this")])) as app:
        y = next(y for y, line in enumerate(app.lines) if "Drag" in line)
        await app.pilot.mouse_down(offset=(3, y))
        await app.pilot.hover(offset=(11, y))
        await app.pilot.mouse_up(offset=(11, y))
        await app.sees("^c Copy")
        await press_key_of(app, A.COPY_SELECTION)
        assert app.app.clipboard.startswith("Drag ove")


async def test_the_help_shows_every_action_with_its_keys(core):
    async with window(core, await core.conversations.create("R"), size=(100, 60)) as app:
        await app.press("f1")
        pages = []
        while app.text not in pages:
            pages.append(app.text)
            await app.press("pagedown")
    shown = " ".join(" ".join(pages).split())
    for action, keys in Keymap({}).keys.items():
        assert " ".join([*keys, action.value.title]) in shown


def test_the_docs_list_the_keys_as_they_are():
    assert "\n".join(Keymap({}).markdown()) in Path("docs/keys.md").read_text()


@pytest.mark.parametrize(
    ("keys", "cause"), [({"fly": "f"}, "“fly” is not an action"), ({"branch": "ctl+b"}, "ctl")]
)
def test_a_wrong_key_setting_is_named(keys, cause):
    with pytest.raises(ConfigError, match=cause):
        Keymap(keys)
