from contextlib import suppress
from datetime import UTC, date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sideroom.core.domain.errors import SideroomError
from sideroom.core.search.typed_days import day_in
from tests.support.rows import import_rows

MEANINGS = {
    "2026-11-09": [
        *("Nov 9", "NOV. 9th", "9 november", "9th of Nov", "nov9", "9-Nov", "Mon, Nov 9", "Monday"),
        *(
            "11월 9일",
            "11월9일",
            "11월 9",
            "11 월 9 일",
            "11월 9일 (월)",
            "11월 9일 월요일",
            "그저께",
        ),
        *("11/9", "11-09", "11. 9.", " 11.9\u00a0", "１１/９", "Monday, 9 November 2026", "월요일"),
        *("2026-11-09", "2026. 11. 9.", "20261109", "26년 11월 9일", "2026년 11월 9일 월요일"),
    ],
    "2026-11-08": ["3 days ago", "3일 전", "사흘 전에"],
    "2026-11-06": ["last Friday", "지난 금요일"],
    "2026-11-11": ["today", "오늘", "11/11"],
    "2026-08-14": ["14/8", "8/14", "14 August", "August 14th."],
    "2026-03-01": ["March", "3월", "2026-03", "march 2026"],
    "2025-12-25": ["Dec 25", "12월 25일", "작년 12월 25일"],  # this year's is still to come
    "2024-02-29": ["Feb 29"],
}


async def room_from(core, *days):
    rows = [{"role": "user", "content": day, "created_at": f"{day}T12:00:00Z"} for day in days]
    return await core.conversations.describe(await import_rows(core, rows))


async def test_a_day_in_any_spelling(core, clock):
    room = await room_from(core, "2026-11-01", "2026-11-10")
    meant = {text: day for day, texts in MEANINGS.items() for text in texts}
    assert {text: str(day_in(room, text, UTC)) for text in meant} == meant


async def test_the_year_is_one_that_the_conversation_has(core, clock):
    room = await room_from(core, "2022-06-01", "2024-04-01")
    assert day_in(room, "3월 5일", UTC) == date(2024, 3, 5)
    assert day_in(room, "May 5", UTC) == date(2023, 5, 5)


@pytest.mark.parametrize("text", ["", "3/4/26", "Feb 30", "13/13", "0/0", "Nov 9 or so", "9"])
async def test_what_is_no_date_is_refused(core, text):
    with pytest.raises(SideroomError, match="is not a date"):
        day_in(await room_from(core, "2026-11-01"), text, UTC)


async def test_any_text_is_a_day_or_a_plain_refusal(core):
    room = await room_from(core, "2026-11-01")
    pieces = ["0", "1", "31", "0000", "9999", "٣", "월", "일", "년", "전", "nov", "last", *"-./ "]

    @given(st.lists(st.sampled_from(pieces), max_size=7).map("".join))
    def check(text):
        with suppress(SideroomError):
            assert 1900 <= day_in(room, text, UTC).year < 3000

    check()
