"""A short log of which days each write rebuilt, so that a device fetches only those.

Each item is `[revision, first, last]`, with ISO dates, and the oldest comes first.
"""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

MOST_KEPT = 30


class Span(NamedTuple):
    first: date
    last: date


EVERY_DAY = Span(date.min, date.max)
Log = Sequence[tuple[int, str, str]]


def noted(log: Log, revision: int, span: Span) -> Log:
    """The log with one more write. When it is full, its two oldest items become one."""
    first, last = span.first.isoformat(), span.last.isoformat()
    kept = [(then, start, end) for then, start, end in log if start < first or end > last]
    if len(kept) >= MOST_KEPT:
        (_, start, end), (then, next_start, next_end) = kept[:2]
        kept[:2] = [(then, min(start, next_start), max(end, next_end))]
    return [*kept, (revision, first, last)]


def since(log: Log, revision: int) -> list[Span]:
    """Spans that hold every day that changed after this revision. They are in order, and apart."""
    spans: list[tuple[str, str]] = []
    for first, last in sorted((start, end) for then, start, end in log if then > revision):
        if spans and first <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], last))
        else:
            spans.append((first, last))
    return [Span(date.fromisoformat(first), date.fromisoformat(last)) for first, last in spans]
