"""Before and after a treatment. No change is stated unless both periods have a rate."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NotRequired, TypedDict

from diary.rules import months
from diary.rules.logic import Answer
from diary.rules.months import MONTH, Days, MeasureName, Period
from diary.rules.questionnaires import HIT6, Score

CYCLE = 84
REVIEW_FROM = 77  # A twelve-week review is often a few days early.
LEVELS = (30, 50, 75)
WEARING_OFF_DAYS = 4  # More headache days in the last month than in weeks 5 to 8.
HIT6_LOOK_BACK = timedelta(56)

Falls = dict[MeasureName, float | None]  # From the baseline, as percentages.


class Baseline(Period):
    """The 28 days that a treatment is compared with."""

    label: str  # Such as "before BoNT-A".
    # Only a BoNT-A baseline has the rest.
    from_diary: NotRequired[bool]  # Otherwise staff typed it in.
    is_frozen: NotRequired[bool]
    diary_differs: NotRequired[bool]  # The diary has changed since it was frozen.


class Result(TypedDict):
    """How the first twelve weeks of a treatment compare with its baseline."""

    finished: bool
    start: date
    weeks: list[Period]
    baseline: Period
    current: Period | None  # The last 28 days of those weeks, once there are that many.
    falls: Falls
    level: int | None
    reduction_grade: int | None
    wearing_off: Answer
    hit6: Score | None
    hit6_change: int | None
    hit6_meaningful: Answer


class CycleResult(Result):
    """One BoNT-A injection and its result."""

    number: int  # Within its course of injections.
    id: int
    lot: str
    units: dict[str, int]  # By muscle.
    total_units: int
    off_protocol: bool
    adverse_effects: int | None
    comment: str


class CourseResult(Result):
    """A course of another preventive, and its result."""

    id: str
    drug: str
    amount: str
    stopped_on: date | None
    stop_reason: str


def fall(before: float | None, after: float | None) -> float | None:
    """The fall from `before` to `after`, as a percentage. A rise is negative."""
    return None if not before or after is None else round(100 * (before - after) / before, 6)


def in_words(fall: float | None) -> str:
    """Writes a fall, rounded towards zero so that 29.6% never reads as a 30% response."""
    if fall is None:
        return "unknown"
    return f"{'down' if fall > 0 else 'up'} {int(abs(fall))}%" if int(fall) else "no change"


def level(fall: float | None) -> int | None:
    """The highest response level reached, 0 for none, and None if unknown."""
    return None if fall is None else max((n for n in LEVELS if fall >= n), default=0)


def kept_up(current: Period | None) -> Period | None:
    """The month, unless it ends in silence: people stop logging when they get worse."""
    return None if current is None or current["ends_silent"] else current


def falls(baseline: Period | None, current: Period | None) -> Falls:
    return {
        name: fall(months.rate(baseline, name), months.rate(kept_up(current), name))
        for name in months.MEASURES
    }


def grade(fall: float) -> int:
    """The reduction grade of Parrales Bravo 2019, from the fall in migraine days."""
    return 1 if fall <= 25 else 2 if fall < 50 else 3 if fall < 75 else 4


def reduction_grade(baseline: Period | None, current: Period | None) -> int | None:
    """The grade, if it is the same whether or not the unclassified headache days were migraine."""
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


def assess(
    days: Days,
    hit6: Sequence[Score],
    *,
    baseline: Period,
    start: date,
    until: date,
    has_ended: bool,
) -> Result:
    """Assesses the first twelve weeks from `start`, or as much of them as `until` allows."""
    length = min((until - start).days + 1, CYCLE)
    weeks = max(length, 0) // 7
    current = months.period(days, start + timedelta(length - 1)) if length >= MONTH else None
    changes, end = falls(baseline, current), kept_up(current)
    # HIT-6 recalls four weeks, so an earlier one does not count. It is often asked at the next visit.
    latest = min(until + timedelta(1), start + timedelta(CYCLE + 14))
    score = _latest(hit6, start + timedelta(MONTH), latest)
    change = score_change(score_before(hit6, baseline["last"] + timedelta(1)), score)
    return {
        "finished": has_ended or length >= REVIEW_FROM,
        "start": start,
        "weeks": months.series(days, start + timedelta(7 * weeks - 1), weeks, 7),
        "baseline": baseline,
        "current": current,
        "falls": changes,
        "level": level(changes["headache"]),
        "reduction_grade": reduction_grade(baseline, end),
        "wearing_off": _wearing_off(days, baseline, end, start) if weeks >= 10 else None,
        "hit6": score,
        "hit6_change": change,
        "hit6_meaningful": HIT6.is_meaningful(change),
    }


def _wearing_off(days: Days, baseline: Period | None, end: Period | None, start: date) -> Answer:
    middle = months.rate(months.period(days, start + timedelta(2 * MONTH - 1)))
    responded, last = level(fall(months.rate(baseline), middle)), months.rate(end)
    if responded is None or middle is None or last is None:
        return None
    return responded > 0 and last - middle >= WEARING_OFF_DAYS


def score_before(scores: Sequence[Score], start: date) -> Score | None:
    """The latest score in the eight weeks up to a treatment's start."""
    return _latest(scores, start - HIT6_LOOK_BACK, start)


def score_change(before: Score | None, after: Score | None) -> int | None:
    if before and after and before is not after and before["wording"] == after["wording"]:
        return after["score"] - before["score"]
    return None


def _latest(scores: Sequence[Score], first: date, last: date) -> Score | None:
    return next((score for score in reversed(scores) if first <= score["date"] <= last), None)
