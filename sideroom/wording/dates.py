"""Dates for people. The catalogue gives the names and the order."""

from datetime import date, datetime

from sideroom.wording.translation import tr


def day_name(day: date) -> str:
    weekdays = tr("Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday")
    months = tr(
        "January, February, March, April, May, June, "
        "July, August, September, October, November, December"
    )
    return tr(
        "{weekday}, {day} {month} {year}",
        weekday=weekdays.split(", ")[day.weekday()],
        day=day.day,
        month=months.split(", ")[day.month - 1],
        year=day.year,
    )


def short_day(day: date) -> str:
    return tr("{day} {month} {year}", day=day.day, month=_short_month(day), year=day.year)


def short_day_name(day: date) -> str:
    weekday = tr("Mon, Tue, Wed, Thu, Fri, Sat, Sun").split(", ")[day.weekday()]
    return tr("{weekday} {date}", weekday=weekday, date=short_day(day))


def day_and_time(when: datetime, *, with_year: bool = True) -> str:
    if with_year:
        return f"{short_day(when)} {when:%H:%M}"
    return tr("{day} {month} {time}", day=when.day, month=_short_month(when), time=f"{when:%H:%M}")


def _short_month(day: date) -> str:
    months = tr("Jan, Feb, Mar, Apr, May, Jun, Jul, Aug, Sep, Oct, Nov, Dec")
    return months.split(", ")[day.month - 1]
