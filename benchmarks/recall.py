"""Recall inside a turn, and the commands that use the word index."""

import asyncio
import time
from statistics import median

from benchmarks import corpus
from benchmarks.commands import time_command
from benchmarks.figures import Measure, p95, sheets_by_size
from benchmarks.homes import ROOM
from benchmarks.processes import MeasureError
from benchmarks.prose import Prose
from benchmarks.windows import open_floor
from sideroom.core.api import Sideroom
from sideroom.core.memory import retrieval

QUESTIONS = 10
LAUNCHES = 3


async def _time_turns(sheet, home):
    """For each of the user's live messages in turn. The first also loads the code."""
    async with Sideroom(home.path) as core:
        room, services = await core.conversations.resolve(ROOM), core._services
        seconds, quoted = [], 0
        for row in (each for each in await core.rows.replay(room) if each.role == "user"):
            started = time.perf_counter()
            arguments = room, row.id, retrieval.MOST_TOKENS, services.zone
            quoted += len(await services.store.call(retrieval.for_turn, *arguments))
            seconds.append(time.perf_counter() - started)
    if not quoted:
        raise MeasureError("nothing was recalled")
    sheet.add(Measure("recall for a turn", "usual launch", 0.1, statistic=p95), *seconds)


def _time_commands(sheet, home):
    prose, rare = Prose(seed=3), corpus.QUERIES["rare"]
    for _ in range(QUESTIONS):
        text = f"{prose.message()[:200]} {rare}"
        for title, *arguments in (
            ("`recall`", "recall", ROOM),
            ("`search --words`", "search", "--words"),
        ):
            time_command(sheet, title, lambda: home.run(*arguments, "--", text), ROOM)  # noqa: B023


def measure(bench):
    sheets = sheets_by_size("Recall", bench.sizes)
    for _ in range(bench.runs):
        for sheet in sheets:
            with sheet.attempt("the room"):
                home = bench.room(sheet.rows)
                for _ in range(LAUNCHES):
                    with open_floor(bench, sheet):
                        pass
                asyncio.run(_time_turns(sheet, home))
                _time_commands(sheet, home)
                sheet.floor["usual launch"] = [median(sheet.floor["launch"])]
    return sheets
