"""Whether headache is commoner on some days than on a patient's other days.

Headaches come in runs and drift over months, and so do stress and travel. Days are therefore
compared only with days from the same stretch of diary that follow the same kind of day.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from math import comb, exp, sqrt
from statistics import NormalDist
from typing import Any

from diary.rules.months import Days

STRETCH_DAYS = 61
MIN_DAYS = 8  # With, without, with headache, and free of it.
FALSE_ALARMS = 0.05  # The chance of showing any link where there is none.


@dataclass
class Table:
    days_with: int = 0
    headaches_with: int = 0
    days_without: int = 0
    headaches_without: int = 0

    def add(self, exposed: bool, headache: bool) -> None:
        self.days_with += exposed
        self.headaches_with += exposed and headache
        self.days_without += not exposed
        self.headaches_without += headache and not exposed

    @property
    def days(self) -> int:
        return self.days_with + self.days_without

    @property
    def headaches(self) -> int:
        return self.headaches_with + self.headaches_without

    @property
    def is_enough(self) -> bool:
        counts = (self.days_with, self.days_without, self.headaches, self.days - self.headaches)
        return min(counts) >= MIN_DAYS


def compare(days: Days, exposures: Mapping[str, Mapping[date, bool]]) -> list[dict[str, Any]]:
    """For each exposure: its counts, risk ratio and verdict, corrected for the number tested."""
    tallies = {name: _tally(days, exposed) for name, exposed in exposures.items()}
    tested = sum(total.is_enough for total, _ in tallies.values())
    tail = FALSE_ALARMS / max(tested, 2)
    results = []
    for name, (total, strata) in tallies.items():
        result = {"name": name, **vars(total), "ratio": None, "low": None, "high": None}
        verdict = "not_enough_data"
        if total.is_enough:
            result |= _risk_ratio(strata, NormalDist().inv_cdf(1 - tail))
            is_clear = result["low"] is None or result["low"] > 1
            verdict = "linked" if is_clear and _p_value(strata) <= tail else "no_clear_link"
        results.append(result | {"verdict": verdict})
    return results


def _tally(days: Days, exposed: Mapping[date, bool]) -> tuple[Table, list[Table]]:
    total, strata = Table(), defaultdict[Any, Table](Table)
    first = min(exposed, default=date.min)
    for day, is_exposed in exposed.items():
        if (headache := days[day]["headache"]) is not None:
            before = days.get(day - timedelta(1))
            day_before = before["headache"] if before else None
            strata[(day - first).days // STRETCH_DAYS, day_before].add(is_exposed, headache)
            total.add(is_exposed, headache)
    return total, list(strata.values())


def _risk_ratio(strata: list[Table], z: float) -> dict[str, Any]:
    """Mantel–Haenszel, with the variance of Greenland and Robins (1985)."""
    above = sum(t.headaches_with * t.days_without / t.days for t in strata)
    below = sum(t.headaches_without * t.days_with / t.days for t in strata)
    if not above or not below:
        return {}
    spread = sum(
        (
            t.days_with * t.days_without * t.headaches
            - t.headaches_with * t.headaches_without * t.days
        )
        / t.days**2
        for t in strata
    )
    ratio, margin = above / below, exp(z * sqrt(spread / (above * below)))
    return {"ratio": ratio, "low": ratio / margin, "high": ratio * margin}


def _p_value(strata: list[Table]) -> float:
    """The exact chance of at least this many headaches on exposed days, if there is no link."""
    chances = [1.0]
    for t in strata:
        here = [
            comb(t.days_with, n) * comb(t.days_without, t.headaches - n) / comb(t.days, t.headaches)
            for n in range(min(t.days_with, t.headaches) + 1)
        ]
        summed = [0.0] * (len(chances) + len(here) - 1)
        for before, chance in enumerate(chances):
            for added, other in enumerate(here):
                summed[before + added] += chance * other
        chances = summed
    return sum(chances[sum(t.headaches_with for t in strata) :])
