"""The days that a typed text means."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sideroom.core.search import typed_days
from sideroom.wording.rows import days_name

TODAY = date(2026, 4, 15)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "first_reading"),
    [
        ("Today", "2026-04-15"),
        ("어제", "2026-04-14"),
        ("지난 주", "2026-04-06 to 2026-04-12"),
        ("monday", "2026-04-13"),
        ("  MARCH ", "2026-03-01 to 2026-03-31"),
        ("may", "2025-05-01 to 2025-05-31"),
        ("2024", "2024-01-01 to 2024-12-31"),
        ("2024-02", "2024-02-01 to 2024-02-29"),
        ("2025. 6. 9.", "2025-06-09"),
        ("2025년 6월 9일", "2025-06-09"),
        ("9 June 2025", "2025-06-09"),
        ("작년 여름", "2025-06-01 to 2025-08-31"),
        ("2025-06-09 to 2025-07", "2025-06-09 to 2025-07-31"),
        ("2025-06-09~2025-06-10", "2025-06-09 to 2025-06-10"),
        ("from march to may", "2025-03-01 to 2025-05-31"),
        ("12월부터 2월까지", "2025-12-01 to 2026-02-28"),
        ("since 2025", "Since 2025-01-01"),
        ("지난달부터", "Since 2026-03-01"),
        ("until last year", "Until 2025-12-31"),
        ("어제까지", "Until 2026-04-14"),
    ],
)
def test_a_text_is_read_as_people_write_it(text, first_reading):
    assert days_name(typed_days.stretches(text, TODAY)[0]) == first_reading


def test_a_month_without_a_year_can_be_in_any():
    assert [each.first.year for each in typed_days.stretches("3월", TODAY)][:3] == [
        2026,
        2025,
        2024,
    ]


@pytest.mark.parametrize(
    "text", ["", "to", "3/4/26", "2025-13", "2025-02-30", "2025 nonsense", "2025 to 2024", "2031"]
)
def test_a_text_that_is_only_partly_a_date_means_nothing(text):
    assert typed_days.stretches(text, TODAY) == []


_PARTS = ["2025", "0000", "9999", "-", "12", "0", " ", "to", "~", "월", "부터", "may", "일 전"]


@given(st.lists(st.sampled_from(_PARTS), max_size=7).map("".join))
def test_no_reading_ends_before_it_begins(text):
    assert all(first <= last for first, last in typed_days.stretches(text, TODAY) if first and last)
