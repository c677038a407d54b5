"""Every screen and dialog, and the way to it."""

import json
import os
from contextlib import asynccontextmanager
from datetime import datetime
from unittest.mock import patch

import platformdirs
from PIL import Image

from sideroom.core.domain import times
from sideroom.wording import languages
from tests.support.crowd import fill_with_conversations
from tests.support.foreign_files import (
    chatgpt_exchange,
    claude_conversation,
    claude_message,
    zipped,
)
from tests.support.rows import import_rows
from tests.support.stub_server import Reply
from tests.support.tools import OwnServer, calling
from tests.support.tries import model_table
from tests.support.window import window

PLAN = """\
**북쪽 길**은 짧지만 봄에는 물이 넘쳐요. The south road is longer and dry.

| Road | Days | 위험 |
|---|---|---|
| North | 2 | 홍수 🌊 |
| South | 5 | 없음 |

```python
def days(road: str) -> int:
    return 2 if road == "north" else 5
```"""
ROWS = [
    ("user", "우리 모험을 어디서 시작할까?", "09T11:00"),
    ("assistant", "강가 마을에서 시작해요. The ferryman owes you a favour.", "09T11:01"),
    ("system", "The map was updated.", "09T11:05"),
    (
        "summary",
        "## 지금까지\n\n- 일행은 강가 마을에 있다.\n- The ferryman owes a favour.",
        "10T09:00",
    ),
    ("user", "북쪽 길로 가면 어떻게 될까?", "11T02:16"),
    ("assistant", PLAN, "11T02:18"),
]
ATTACH = [*"@~/Maps/지도", "tab", *"@~/Maps/r", "enter", None]
# A scene is where it starts, the keys that lead to it, and a text that shows it has arrived.
# None among the keys waits for a reply, or for what a screen is loading.
SCENES = {
    "room": ("room", [], "1 relay"),
    "on_air": ("room", ["tab", "o", "k"], "ON AIR"),
    "branch": ("branch", [*"다리는 무사할까?"], "무사할까"),
    "private_branch": ("room", ["tab", "p"], "no link back"),
    "discarded": ("branch", ["f8"], "Undo]"),
    "try_models": ("try", [*"어느 길로?", "shift+f12"], "Asks 3"),
    "try": ("try", [*"어느 길로?", "f12", None], "TRY"),
    "try_failed": ("try", [*"어느 길로?", "f12", None, "shift+tab"], "Try again"),
    "try_kept": ("try", [*"어느 길로?", "f12", None, "f7"], "Kept"),
    "empty": ("room", ["ctrl+n", *"새 방", "enter"], "Write below"),
    "failure": ("room", [*"계속해 줘", "enter"], "Try again"),
    "recalled": ("room", [*"강가 마을?", "enter", None, "f5", None, "tab", "z"], "▾ Recalled"),
    "mention": ("room", [*"이건 어때? @~/Maps/"], "1 of 3"),
    "attaching": ("room", [*ATTACH, *"이 길은 어때?"], "rules.txt"),
    "attached": ("room", [*ATTACH, *"이 길은?", "enter", None], "▀▀▀"),
    "record": ("room", ["tab", "h", "home"], "beginning of the record"),
    "summary": ("room", ["tab", "s"], "지금까지"),
    "correction": ("room", ["tab", "s", "e"], "Correct the summary"),
    "contents": ("room", ["tab", "s", "g"], "› 지금까지"),
    "pinned": ("room", ["tab", "*"], "1 pin"),
    "new_pin": ("room", [*"존댓말로 해 줘.", "ctrl+s"], "Pin a text"),
    "pins": ("room", ["tab", "home", "*", "end", "*", "#", "down"], "2 pins, about"),
    "recall": ("room", ["tab", "~"], "in use"),
    "rooms": ("room", ["ctrl+l"], "2 conversations"),
    "fifty": ("crowd", ["ctrl+l", "down"], "50 conversations"),
    "marked": ("crowd", ["ctrl+l", "down", "tab", "tab", "down", "tab"], "3 marked"),
    "emptying": ("crowd", ["ctrl+l", "f4", "f6"], "Empty the trash?"),
    "trash": ("branch", ["f8", "ctrl+l", "f4"], "discarded branch"),
    "purge": ("branch", ["f8", "ctrl+l", "f4", "f8"], "Delete for good?"),
    "erase_text": ("room", ["tab", "!", *"북쪽"], "Find it"),
    "erase": ("room", ["tab", "!", *"북쪽", "enter"], "There is no undo"),
    "relay": ("branch", ["ctrl+r", *"북쪽 길은 여름에."], "여름에"),
    "search": ("room", ["ctrl+f", *"길"], "newest first"),
    "search_by_words": ("room", ["ctrl+f", *"north road", "tab"], "1 title"),
    "search_speaker": ("room", ["ctrl+f", *"길", "f2"], "Only messages from"),
    "search_days": ("room", ["ctrl+f", *"길", "f3"], "Last month"),
    "search_narrowed": (
        "room",
        ["ctrl+f", *"길", "f2", "down", "enter", "f3", *"2026", "enter"],
        "12-31 ▾",
    ),
    "hit": ("room", ["ctrl+f", *"ferryman owes you", "enter"], "Record ✕"),
    "export": ("room", ["tab", "x"], "Every turn"),
    "import": ("room", ["f7"], "ChatGPT ·"),
    "imported": ("room", ["f7", None, "enter"], "only in part"),
    "rename": ("room", ["f2"], "Rename"),
    "new_room": ("room", ["ctrl+n", *"새 방"], "Start like"),
    "notice": ("room", ["tab", "n"], "starts no reply"),
    "system_prompt": ("room", ["tab", "t", *"존댓말로."], "System prompt"),
    "jump": ("room", ["tab", "g", *"11월 9일"], "Jump to a date"),
    "branches": ("room", ["tab", "w"], "0 own"),
    "siblings": ("busy", ["tab", "w", "enter"], "branch 3 of 3"),
    "branches_told_apart": ("busy", ["tab", "w"], "배를 빌리면"),
    "relays": ("busy", ["tab", "1"], "Relays received: 2"),
    "relayed": ("branch", ["tab", "2"], "Relays sent: 1"),
    "notices": ("busy", ["tab", "3"], "Notices: 2"),
    "held": ("busy", ["tab", "4"], "broadcast ends: 2"),
    "held_text": ("busy", ["tab", "4", "enter"], "noon."),
    "off_air": ("busy", ["tab", "o", "y"], "landed."),
    "relay_row": ("branch", ["tab", "r"], "Relay and discard"),
    "themes": ("room", ["tab", ","], "sideroom-light"),
    "languages": ("room", ["tab", "."], "한국어"),
    "tools": ("room", ["tab", "&", "down", "enter"], "12 tools"),
    "call_question": ("branch", [*"몇 시야?", "enter"], "more below"),
    "usage": ("room", ["tab", "$"], "Today"),
    "effort": ("room", ["tab", "f"], "in use"),
    "models": ("room", ["f3"], "large"),
    "setup": ("room", ["f3", "down", "enter"], "Who runs"),
    "palette": ("branch", ["ctrl+p"], "Type to narrow"),
    "help": ("room", ["f1"], "never ends"),
}


def download_exports():
    """The newer one is cut off."""
    (folder := platformdirs.user_downloads_path()).mkdir()
    chats = [
        chatgpt_exchange(title) for title in ("김치찌개 끓이는 법", "Trip to Jeju", "Tax forms")
    ]
    cut_off = json.dumps([{"title": "Empty"}, 7, *chats, chats[0]]).encode()[:-200]
    older = [claude_conversation("Soup", [claude_message("m", "human", "Hi", 0)])]
    exports = {"data-2026-10-30.zip": older, "4f1c9e-2026-11-10.zip": cut_off}
    for name, conversations in exports.items():
        (folder / name).write_bytes(zipped({"conversations.json": conversations}))
        saved = datetime.fromisoformat(f"{name[-14:-4]}T03:00Z").timestamp()
        os.utime(folder / name, (saved, saved))


def save_maps():
    """Gives the folder that stands for the user's own."""
    (folder := platformdirs.user_downloads_path().with_name("Maps")).mkdir()
    (folder / "old").mkdir()
    (folder / "rules.txt").write_text("The north road floods in spring.\n" * 40)
    image = Image.new("RGB", (1200, 500), "#3a7d44")
    image.paste("#2b6cb0", (450, 0, 650, 500))
    image.save(folder / "지도 [1].png")
    for age, name in enumerate(("지도 [1].png", "rules.txt", "old")):
        os.utime(folder / name, (1e9 - age, 1e9 - age))
    return str(folder.parent)


async def make_busy(core, stub, room):
    """Branches with replies, more relays and notices, and a broadcast that holds one of each."""
    replies = {
        "남쪽은 어때?": "**The south road** takes five days, and stays dry all year.",
        "강을 건너면?": "배를 빌리면 하루 만에 건너요. 사공이 빚을 갚고 싶어 해요.",
    }
    stub.script(*replies.values())
    for minutes, question in enumerate(replies, 1):  # a snapshot's clock stands still
        later = times.just_after(times.now(), minutes * 60_000_000)
        with patch.object(times, "now", return_value=later):
            await core.turns.say(branch := await core.branches.create(room), question)
    with patch.object(times, "now", return_value=later):
        await core.branches.relay(branch, "배로 건너면 하루. The ferryman asks for nothing.")
        await core.rooms.notice(room, "새 지도가 올라갔어요.", "deploy")
        await core.rooms.set_on_air(room, True)
        await core.branches.relay(
            branch, "The ferry does not run in fog. " * 3 + "Wait until noon."
        )
        await core.rooms.notice(room, "The backup is done.", "cron")
    return room


@asynccontextmanager
async def scene_shown(scene, stub, core, size, language="en"):
    languages.use(language)
    stub.models += ["large", "small"]
    if scene in ("tools", "call_question"):
        OwnServer(core.home.settings)
    if scene == "call_question":
        stub.script(calling("echo", text="서울의 지금 시각\n" * 20, before="알아볼게요."))
    rows = [{"role": r, "content": c, "created_at": f"2026-11-{t}:00Z"} for r, c, t in ROWS]
    places = {"room": await import_rows(core, rows, "Game room 모험")}
    places["branch"] = await core.branches.create(places["room"], title="Try the north road")
    await core.branches.relay(places["branch"], "북쪽 길은 봄에 잠긴다.")
    download_exports()
    environment = {"HOME": save_maps()} if "@" in SCENES[scene][1] else {}
    if scene == "call_question":
        await core.tools.switch(places["branch"], ["own"])
    start, keys, arrived = SCENES[scene]
    if start == "busy":
        places["busy"] = await make_busy(core, stub, places["room"])
    if start == "crowd":
        places[start] = places["room"]
        await fill_with_conversations(core, stub, places["room"])
    if start == "try":
        places["try"] = places["room"]
        await _tick_three_models(stub, core, places["room"])
    else:
        stub.script(Reply("그러면 배를", finish="refusal"))
    async with window(core, places[start], size=size) as app:
        with patch.dict(os.environ, environment):
            for key in keys:
                await (app.press(key) if key else app.rests())
        await (app.sees(arrived) if language == "en" else app.rests())
        await app.until(lambda: all(each.is_answerable for each in app.call_panels))
        yield app


async def _tick_three_models(stub, core, room):
    """One has no price, one has, and one fails."""
    replies = {
        "gpt-4o": Reply("**남쪽 길**로 가요. It is longer, but dry.", usage=(1200, 0, 14)),
        "small": Reply("배를", finish="refusal", usage=(1200, 0, 2)),
    }
    stub.responder = lambda body: replies.get(body["model"], Reply(PLAN, usage=(1200, 0, 96)))
    with core.home.config.open("a") as config:
        config.writelines(model_table(stub, name) for name in replies)
    await core.tries.remember_ticked(room, ["stub", *replies])
