"""When the attack in one row began and ended, from whichever columns the table has."""

import math
from collections.abc import Callable
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from diary.imports.reading import cells, dates
from diary.imports.reading.row import Row
from diary.rules.spans import HOUR

STILL_GOING = {"ongoing", "in progress", "active", "in corso"}
AGREEMENT = timedelta(hours=1.5)  # Between an end and a duration: rounding, and a clock change.
DAY = timedelta(1)
START, END = ("date", "start"), ("end_date", "end")  # The columns of a date, and of its time.

_minutes_east = cells.number(-14 * 60, 14 * 60)
_LENGTHS: dict[str, Callable[[str], timedelta]] = {
    "duration": dates.duration,
    "hours": lambda text: _in_units(text, timedelta(hours=1)),
    "minutes": lambda text: _in_units(text, timedelta(minutes=1)),
}


class Span(NamedTuple):
    """An attack's first and last dates, with its length and times where the row gives them."""

    first: date
    last: date
    length: timedelta | None
    start: datetime | None = None  # None where the row gives no time of day.
    end: datetime | None = None


def read(row: Row, calendar: dates.Calendar, zone: tzinfo) -> Span:
    for column in ("end", "end_date", *_LENGTHS):
        if row.text(column).casefold() in STILL_GOING:
            row.cells[column] = ""
    length = next(
        (row.get(name, parse) for name, parse in _LENGTHS.items() if row.text(name)), None
    )
    start_zone = _zone(row, "start_offset", zone)
    first, start = _when(row, START, calendar, zone=start_zone)
    if first is None:
        raise ValueError("the date is missing")
    end_zone = _zone(row, "end_offset", start_zone)
    last, end = _when(row, END, calendar, zone=end_zone, same_day=first)
    if start is None:
        days = max(math.ceil(length / DAY), 1) if length else 1
        return Span(first, last or first + (days - 1) * DAY, length)

    if end and not length:
        _refuse_doubtful(row, start, end, end_zone)
    if end and not last:  # A time alone: the first such time, or the one that fits the duration.
        later = round((start + length - end) / DAY) if length else int(end < start)
        _, end = _when(row, END, calendar, zone=end_zone, same_day=first + later * DAY)
    if end and length and abs(start + length - end) > AGREEMENT:
        raise ValueError("the end does not agree with the duration")
    if length and not end:
        stated = start.tzinfo if _states_offset(row) and not row.text("end_offset") else None
        end = dates.local(start + length, stated or end_zone).replace(microsecond=0)
    return Span(start.date(), last or start.date(), length, start, end)


def _refuse_doubtful(row: Row, start: datetime, end: datetime, zone: tzinfo) -> None:
    """Refuses times that could turn a short attack into one of half a day or more."""
    offsets = ((start + hours * HOUR).astimezone(zone).utcoffset() for hours in (-2, 2))
    if start - HOUR <= end < start and len(set(offsets)) > 1:
        raise ValueError("the clocks changed then, so its length is unclear. Give a duration")
    halves = [dates.says_half(dates.split(row.text(column))[1]) for column in ("start", "end")]
    if True in halves and False in halves:
        raise ValueError("only one of its times says AM or PM")


def _when(
    row: Row,
    columns: tuple[str, str],
    calendar: dates.Calendar,
    *,
    zone: tzinfo,
    same_day: date | None = None,
) -> tuple[date | None, datetime | None]:
    """Returns the date and the moment. Either column may hold the date, the time, or both."""
    day, timed = None, None
    for column in columns:
        written, clock = dates.split(row.text(column))
        if column == columns[1] and 0 < len(written) < 6:  # Too short for a date.
            clock = written
        elif written:
            day = row.get(column, calendar.date)
        if clock:
            timed = column, clock
    on = day or same_day
    if timed is None or on is None:
        return day, None
    return day, row.get(timed[0], lambda text: dates.moment(on, timed[1], zone))


def _zone(row: Row, column: str, otherwise: tzinfo) -> tzinfo:
    return dates.offset(row.get(column, _minutes_east)) if row.text(column) else otherwise


def _states_offset(row: Row) -> bool:
    clock = dates.split(row.text("start") or row.text("date"))[1]
    return "+" in clock or "-" in clock


def assumes_zone(row: Row) -> bool:
    return not (row.text("start_offset") or _states_offset(row))


def _in_units(text: str, unit: timedelta) -> timedelta:
    if text[-1].isalpha() or (":" in text and unit == timedelta(hours=1)):
        return dates.duration(text)
    return cells.measure(0, 366 * DAY // unit)(text) * unit
