"""Counts over a period, and what may be said of one with unlogged days."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal, TypedDict

from diary.rules.days import CountedDay

MONTH = 28
LOGGED_DAYS_TO_PRORATE = 20

CountedName = Literal["headache", "migraine", "acute_medication"]
MeasureName = Literal[CountedName, "hours"]
DAY_MEASURES: tuple[CountedName, ...] = ("headache", "migraine", "acute_medication")
MEASURES: tuple[MeasureName, ...] = (*DAY_MEASURES, "hours")
DAY_FIELDS = tuple(CountedDay.__annotations__)

Days = Mapping[date, CountedDay]


class Measure(TypedDict):
    """Days of one kind, or hours of headache, in a period."""

    count: float  # As logged, so a lower bound.
    unknown_days: int  # Logged, but without this answer.
    per_28_days: float | None  # None where prorating would not be fair.


class Counts(TypedDict):
    """What was logged in a period."""

    logged_days: int
    ends_silent: bool  # Nothing was logged in its last week.
    headache: Measure
    migraine: Measure
    acute_medication: Measure
    hours: Measure


class Period(Counts):
    """A run of dates, usually 28, and what was logged in it."""

    first: date
    last: date


def last_day(days: Days, today: date) -> date:
    """Where "the last 28 days" end: yesterday, until today is logged.

    After a flight east over the date line, even tomorrow can be. A later date is a wrong clock's.
    """
    return today + timedelta(next((n for n in (2, 1, 0) if today + timedelta(n) in days), -1))


def within(days: Days, last: date, length: int = MONTH) -> list[CountedDay]:
    """The logged days among the `length` that end on `last`, oldest first."""
    return list(filter(None, map(days.get, _dates(last, length))))


@lru_cache(maxsize=4096)
def _dates(last: date, length: int) -> tuple[date, ...]:
    return tuple(last - timedelta(ago) for ago in range(length - 1, -1, -1))


def period(days: Days, last: date, length: int = MONTH) -> Period:
    """Counts the `length` days that end on `last`."""
    rows = within(days, last, length)
    logged = [day for day in rows if day["headache"] is not None]
    # Without check-ins the unlogged days are the good ones, so prorating would inflate.
    has_rate = len(logged) == length or (
        len(logged) * MONTH >= LOGGED_DAYS_TO_PRORATE * length
        and any(day["checked_in"] for day in logged)
    )

    def measure(total: float, known: int, unknown: int) -> Measure:
        rate = total * MONTH / known if has_rate and not unknown else None
        return {"count": total, "unknown_days": unknown, "per_28_days": rate}

    def days_with(name: CountedName) -> Measure:
        answers = [day[name] for day in rows]
        unknown = answers if len(logged) == len(rows) else [day[name] for day in logged]
        return measure(answers.count(True), len(rows) - answers.count(None), unknown.count(None))

    hours = [day["hours"] for day in logged if day["headache"]]
    return {
        "first": last - timedelta(length - 1),
        "last": last,
        "logged_days": len(logged),
        "ends_silent": not logged or (last - logged[-1]["date"]).days >= 7,
        "headache": days_with("headache"),
        "migraine": days_with("migraine"),
        "acute_medication": days_with("acute_medication"),
        "hours": measure(round(sum(filter(None, hours)), 1), len(logged), hours.count(None)),
    }


def series(days: Days, last: date, count: int, length: int = MONTH) -> list[Period]:
    """The `count` periods, end to end, that finish on `last`. The oldest is first."""
    return [period(days, last - timedelta(ago * length), length) for ago in range(count)][::-1]


def rate(counts: Counts | None, measure: MeasureName = "headache") -> float | None:
    """A measure per 28 days, if enough was logged to say."""
    return counts[measure]["per_28_days"] if counts else None


def per_week(weeks: Iterable[Period]) -> list[float | None]:
    """The headache days of each week."""
    return [None if value is None else round(value * 7 / MONTH, 1) for value in map(rate, weeks)]


def at_least(counts: Period, measure: MeasureName = "headache") -> float:
    """The rate, or without one the count, which the rate cannot be below."""
    return float(rate(counts, measure) or counts[measure]["count"])


def in_words(measure: Measure) -> str:
    """Writes a monthly figure, in the same way on the chart and in every document."""
    if measure["per_28_days"] is not None:
        return f"{round(measure['per_28_days'], 1):g}"
    return f"≥ {measure['count']:g}" if measure["count"] else "unknown"
