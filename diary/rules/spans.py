"""Which local dates a stretch of time falls on."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

HOUR = timedelta(hours=1)


def last_date(start: datetime, end: datetime) -> date:
    """The last date that a span touches. An end at midnight does not touch the new day.

    It is never before the first date, even after travel west.
    """
    if end <= start:
        return start.date()
    return max(start.date(), (end - timedelta.resolution).date())


def union(
    spans: Iterable[tuple[datetime, datetime]], gap: timedelta = timedelta(0)
) -> list[tuple[datetime, datetime]]:
    """Joins the spans that overlap, or are no more than `gap` apart."""
    joined: list[tuple[datetime, datetime]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + gap:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def dates(start: datetime, end: datetime) -> list[date]:
    """The dates that a span touches. One of three days or more can skip a date, at the date line."""
    first, last = start.date(), last_date(start, end)
    if (last - first).days > 1:
        return list(hours_by_date(start, end))
    return [first] if first == last else [first, last]


def hours_by_date(start: datetime, end: datetime) -> dict[date, float]:
    """Splits a span at local midnights. Each end is read on its own clock.

    The hours always add up to the time that passed, so a clock change adds no day, and a date
    skipped at the date line is not counted.
    """
    first, last = start.date(), last_date(start, end)
    total = max((end - start) / HOUR, 0)
    if first == last:
        return {first: total}

    first_midnight = datetime.combine(first + timedelta(1), time(), start.tzinfo)
    last_midnight = datetime.combine(last, time(), end.tzinfo)
    on_last = min((end - last_midnight) / HOUR, total)
    between = max((last_midnight - first_midnight) / HOUR, 0)
    whole_days = min(round(between / 24), (last - first).days - 1)

    hours = {first + timedelta(n + 1): between / whole_days for n in range(whole_days)}
    return {first: total - on_last - sum(hours.values()), **hours, last: on_last}
