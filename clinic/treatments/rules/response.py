"""Before and after a treatment. No change is stated unless both periods have a rate."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any, NotRequired

from diary.rules import months
from diary.rules.logic import Answer
from diary.rules.months import MONTH, Days, Period

CYCLE = 84
REVIEW_FROM = 77  # A twelve-week review is often a few days early.
LEVELS = (30, 50, 75)
WEARING_OFF_DAYS = 4  # More headache days in the last month than in weeks 5 to 8.
HIT6_LOOK_BACK = timedelta(56)

Score = dict[str, Any]


class Baseline(Period):
    """The 28 days that a treatment is compared with."""

    label: str  # Such as "before BoNT-A".
    # Only a BoNT-A baseline has the rest.
    from_diary: NotRequired[bool]  # Otherwise staff typed it in.
    is_frozen: NotRequired[bool]
    diary_differs: NotRequired[bool]  # The diary has changed since it was frozen.


def fall(before: float | None, after: float | None) -> float | None:
    """As a percentage. Negative is a rise."""
    return None if not before or after is None else round(100 * (before - after) / before, 6)


def in_words(fall: float | None) -> str:
    """Rounded towards zero, so that 29.6% never reads as a 30% response."""
    if fall is None:
        return "unknown"
    return f"{'down' if fall > 0 else 'up'} {int(abs(fall))}%" if int(fall) else "no change"


def level(fall: float | None) -> int | None:
    """The highest response level reached, 0 for none, and None if unknown."""
    return None if fall is None else max((n for n in LEVELS if fall >= n), default=0)


def kept_up(current: Period | None) -> Period | None:
    """People stop logging when they get worse, so a month that ends in silence shows nothing."""
    return None if current is None or current["ends_silent"] else current


def falls(baseline: Period | None, current: Period | None) -> dict[str, float | None]:
    return {
        name: fall(months.rate(baseline, name), months.rate(kept_up(current), name))
        for name in months.MEASURES
    }


def grade(fall: float) -> int:
    """The reduction grade of Parrales Bravo 2019, from the fall in migraine days."""
    return 1 if fall <= 25 else 2 if fall < 50 else 3 if fall < 75 else 4


def reduction_grade(baseline: Period | None, current: Period | None) -> int | None:
    """Known only if it is the same whichever way the unclassified headache days fall."""
    before, after = _migraine_range(baseline), _migraine_range(current)
    extremes = [fall(old, new) for old in before for new in after]
    grades = {None if extreme is None else grade(extreme) for extreme in extremes}
    return grades.pop() if len(grades) == 1 else None


def _migraine_range(counts: Period | None) -> list[float]:
    if (exact := months.rate(counts, "migraine")) is not None:
        return [exact]
    if counts is None or months.rate(counts) is None or not counts["logged_days"]:
        return []
    known, unknown = counts["migraine"]["count"], counts["migraine"]["unknown_days"]
    return [days * MONTH / counts["logged_days"] for days in (known, known + unknown)]


def assess(days: Days, baseline: Period | None, start: date, until: date) -> dict[str, Any]:
    """The first twelve weeks from `start`, or as much of them as `until` allows."""
    length = min((until - start).days + 1, CYCLE)
    weeks = max(length, 0) // 7
    current = months.period(days, start + timedelta(length - 1)) if length >= MONTH else None
    changes = falls(baseline, current)
    return {
        "start": start,
        "weeks": months.series(days, start + timedelta(7 * weeks - 1), weeks, 7),
        "baseline": baseline,
        "current": current,
        "falls": changes,
        "level": level(changes["headache"]),
        "reduction_grade": reduction_grade(baseline, kept_up(current)),
        "wearing_off": _wearing_off(days, baseline, kept_up(current), start)
        if weeks >= 10
        else None,
    }


def _wearing_off(days: Days, baseline: Period | None, end: Period | None, start: date) -> Answer:
    middle = months.rate(months.period(days, start + timedelta(2 * MONTH - 1)))
    responded, last = level(fall(months.rate(baseline), middle)), months.rate(end)
    if responded is None or middle is None or last is None:
        return None
    return responded > 0 and last - middle >= WEARING_OFF_DAYS


def score_before(scores: Sequence[Score], start: date) -> Score | None:
    return _latest(scores, start - HIT6_LOOK_BACK, start)


def score_after(scores: Sequence[Score], start: date, until: date) -> Score | None:
    """HIT-6 recalls four weeks, so one answered sooner still describes the time before."""
    return _latest(scores, start + timedelta(MONTH), min(until, start + timedelta(CYCLE + 14)))


def score_change(before: Score | None, after: Score | None) -> int | None:
    if before and after and before is not after and before["wording"] == after["wording"]:
        return int(after["score"] - before["score"])
    return None


def _latest(scores: Sequence[Score], first: date, last: date) -> Score | None:
    return next((score for score in reversed(scores) if first <= score["date"] <= last), None)
