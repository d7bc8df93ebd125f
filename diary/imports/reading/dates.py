"""Dates, times and durations as apps and people write them. Parsers raise ValueError."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, cached_property, lru_cache

from diary.imports.errors import FileError, Question
from diary.imports.reading.table import Table

ORDERS = ("day-first", "month-first", "year-first")

_TIME = re.compile(
    r"(?:^|T|,?\s+(?:at\s+)?)(?P<hour>\d\d?)(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"|(?=\s*[ap]\.?m))\s*(?:(?P<half>[ap])\.?m\.?)?"
    r"\s*(?:(?:UTC|GMT)?(?P<offset>[+-]\d\d?(?::?\d\d)?)|(?P<utc>Z|UTC|GMT))?$",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\.?")
_NAMED_MONTHS = [
    weekday + pattern.replace("%b", month)
    for weekday in ("", "%a ", "%A ")
    for pattern in ("%d %b %Y", "%b %d %Y", "%d %b %y")
    for month in ("%b", "%B")
]
_AMOUNT = r"(\d{1,6}(?:[.,]\d+)?)"
_DURATION = re.compile(
    rf"(?:{_AMOUNT}(?:days?|d|g))?(?:{_AMOUNT}(?:hours?|hrs?|h))?(?:{_AMOUNT}(?:minutes?|mins?|m))?"
)


class Calendar:
    """Reads a table's dates. Whether day or month comes first is settled when first needed."""

    def __init__(self, table: Table, columns: Iterable[str], order: str | None = None) -> None:
        self._table, self._given = table, order
        self._columns = [column for column in columns if column in table.columns]
        self.date = cache(lambda text: parse_date(text, lambda: self.order))

    @cached_property
    def order(self) -> str:
        rows = self._table.rows(lambda problem: None)
        return self._given or find_order(
            (row, cells[column]) for row, cells in rows for column in self._columns
        )


def find_order(cells: Iterable[tuple[int, str]]) -> str:
    """Works out whether day or month comes first, from dates that can be read only one way."""
    texts: dict[str, int] = {}
    for row, text in cells:
        texts.setdefault(split(text)[0], row)
    matches = [match for text in texts if (match := _YEAR_LAST.fullmatch(text))]
    evidence: dict[str, str] = {}
    for match in matches:
        first, second, row = int(match[1]), int(match[2]), texts[match[0]]
        if (first > 12) != (second > 12):
            evidence.setdefault(
                "month-first" if second > 12 else "day-first", f"row {row} has “{match[0]}”"
            )
        elif first != second:
            evidence.setdefault("", f"Row {row}: in “{match[0]}”")
    if _may_start_with_year(matches):
        text = matches[0][0]
        raise Question("date_order", f"Row {texts[text]}: in “{text}”, which part is the year?")
    converted = [match for text in texts if (match := _YEAR_FIRST.fullmatch(text)) and match[3]]
    are_all_early = len(converted) > 1 and all(int(match[3]) <= 12 for match in converted)
    if evidence and "" not in evidence and are_all_early:
        raise FileError(
            f"Some dates are text ({next(iter(evidence.values()))}), and the rest all fall on days 1 to 12. "
            "A spreadsheet has probably swapped their day and month. Check them, and write all alike."
        )
    ambiguous = evidence.pop("", "")
    if len(evidence) > 1:
        ambiguous = f"The dates disagree: {', and '.join(evidence.values())}. In this file"
    if ambiguous and len(evidence) != 1:
        raise Question("date_order", f"{ambiguous}, does the day or the month come first?")
    return next(iter(evidence), ORDERS[0])


def _may_start_with_year(matches: list[re.Match[str]]) -> bool:
    """Says whether dates may be like 25-03-13: with dashes, or a last part that changes most."""
    if not matches or any(
        len(m[3]) > 2 or int(m[2]) > 12 or int(m[3]) > 31 or len(m[1]) < 2 for m in matches
    ):
        return False
    return "-" in matches[0][0] or len({m[3] for m in matches}) > len({m[1] for m in matches})


@lru_cache(maxsize=4096)
def split(text: str) -> tuple[str, str]:
    """Splits text into its date and its time of day. Either may be empty."""
    text = re.sub(r"^(\d\d?)\.(\d\d)$", r"\1:\2", text)
    clock = _TIME.search(text) if len(text) < 80 else None
    return (text[: clock.start()], text[clock.start("hour") :]) if clock else (text, "")


def parse_date(text: str, order: Callable[[], str]) -> date:
    text = split(text)[0]
    with suppress(ValueError):
        if match := _YEAR_FIRST.fullmatch(text):
            return date(*(int(part) for part in match.groups() if part))
    if match := _YEAR_LAST.fullmatch(text):
        places = {"day-first": (3, 2, 1), "month-first": (3, 1, 2), "year-first": (1, 2, 3)}
        year, month, day = match.group(*places[order()])
        with suppress(ValueError):
            return date(int(f"20{year}" if len(year) == 2 else year), int(month), int(day))
        raise ValueError(f"is not a date, read {order()}")
    words = re.sub(r"[\s,./-]+", " ", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text[:80]))
    if re.search(r"[a-zA-Z]{3}", words):
        for pattern in _NAMED_MONTHS:
            with suppress(ValueError):
                return datetime.strptime(words.replace("Sept ", "Sep "), pattern).date()  # noqa: DTZ007
    raise ValueError("is not a date, such as 2026-03-31")


def moment(day: date, clock: str, zone: tzinfo) -> datetime:
    """Joins a date and a time of day, at the time's own UTC offset or else in `zone`."""
    match = _TIME.fullmatch(clock)
    if not match or (match["half"] and int(match["hour"]) > 12):
        raise ValueError("is not a time, such as 18:30")
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "p" else 0)
    if (hour, minute, second) > (24, 0, 0) or max(minute, second) > 59:
        raise ValueError("is not a time, such as 18:30")
    if not 1900 < day.year < 3000:
        raise ValueError("is not in a year that anyone has logged")
    naive = datetime.combine(day, time()) + timedelta(hours=hour, minutes=minute, seconds=second)
    if match["utc"]:  # Says when, but not where.
        return local(naive.replace(tzinfo=offset(0)), zone)
    if stated := re.fullmatch(r"([+-])(\d\d??):?(\d\d)?", match["offset"] or ""):
        minutes = 60 * int(stated[2]) + int(stated[3] or 0)
        zone = offset(-minutes if stated[1] == "-" else minutes)
    return local(naive.replace(tzinfo=zone), zone)


def says_half(clock: str) -> bool | None:
    """Says whether a time has AM or PM. None where that could make no difference."""
    match = _TIME.fullmatch(clock)
    if match and (match["half"] or re.fullmatch("[1-9]|1[0-2]", match["hour"])):
        return bool(match["half"])
    return None


def local(when: datetime, zone: tzinfo) -> datetime:
    """Converts to the zone's fixed offset at that moment, so that adding to it adds real time."""
    there = when.astimezone(zone)
    return there.replace(tzinfo=timezone(there.utcoffset() or timedelta()))


def offset(minutes: float) -> timezone:
    if abs(minutes) > 14 * 60:
        raise ValueError("has a UTC offset of over 14 hours")
    return timezone(timedelta(minutes=round(minutes)))


@lru_cache(maxsize=4096)
def duration(text: str) -> timedelta:
    text = re.sub(r"\s+|, |and", "", text.casefold())
    if clock := re.fullmatch(r"(\d{1,4})[:h](\d\d)(:\d\d)?", text):
        return timedelta(hours=int(clock[1]), minutes=int(clock[2]))
    if text and (match := _DURATION.fullmatch(text)):
        days, hours, minutes = (float((part or "0").replace(",", ".")) for part in match.groups())
        return timedelta(days, hours=hours, minutes=minutes)
    raise ValueError("is not a length of time with its unit, such as 2h 30m")


def noon(day: date, zone: tzinfo) -> datetime:
    """Returns the moment at which a dose is put when only its date is known."""
    return local(datetime.combine(day, time(12), zone), zone)
