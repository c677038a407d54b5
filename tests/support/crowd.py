"""Fifty conversations, as someone has them who has used Sideroom for a year."""

import json
import tempfile
from datetime import UTC, timedelta
from pathlib import Path
from unittest.mock import patch

from sideroom.core.domain import times
from tests.support.rows import import_rows
from tests.support.stub_server import Reply

TOPICS = (
    "김치찌개 끓이는 법",
    "Trip to Jeju",
    "Tax forms",
    "이사 준비 목록",
    "A letter to the landlord",
)
ANSWERS = ("여름에 가세요. The ford is dry by June.", "**South**, surely.")


async def fill_with_conversations(core, stub, room):
    """Besides `room` and its branch: two more branches, two rooms, 44 chats and ten discarded."""
    now = times.local(times.now(), UTC)

    def exchange(title, age):
        stamp = times.stamp(now - age)
        rows = [("user", f"{title}?"), ("assistant", "Let us see.")]
        return [{"role": role, "content": text, "created_at": stamp} for role, text in rows]

    for minutes, answer in enumerate(ANSWERS, 1):
        stub.script(Reply(answer))
        with patch.object(times, "now", return_value=times.stamp(now + timedelta(minutes=minutes))):
            branch = await core.branches.create(room)
            await core.turns.say(branch, "어느 길이 더 안전할까?")
    for days, title in enumerate(["Studio 방송", "일기"], 1):
        await import_rows(core, exchange(title, timedelta(days)), title)
    titles = (f"{TOPICS[number % len(TOPICS)]} {number}" for number in range(1, 55))
    chats = [
        {"title": title, "messages": exchange(title, timedelta(number**2, hours=number))}
        for number, title in enumerate(titles, 1)
    ]
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "chats.json").write_text(json.dumps(chats))
        report = await core.files.import_file(file, kind="chat")
    oldest = report.conversations[44:]
    await core.conversations.change_states({each.conversation: "discarded" for each in oldest})
