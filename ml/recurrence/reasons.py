"""Feature groups in a clinician's words."""

from collections.abc import Mapping
from datetime import date
from math import isnan
from typing import Any, TypedDict

from ml.recurrence.diaries import HISTORY_DAYS, TRACK_RECORD_DAYS
from ml.recurrence.features import GROUPS

Row = Mapping[Any, float]

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
PATTERN_TRUST = 0.1  # With this much weight, what usually follows such a day is part of the reason.

PHRASES = {
    "pain": "Pain of {last_pain:.0f} the day before",
    "medication": "Acute medication on {medication_days_7:.0f} of the last 7 days",
    "sleep": "Slept {last_sleep:g} hours the night before last",
    "stress": "Stress of {last_stress:.0f} the day before",
    "injection": "{days_since_injection:.0f} days since BoNT-A",
    "air_quality": "Air quality of {air_quality:g} the day before",
    "treatment_time": "Day {days_in_treatment:.0f} of treatment",
    "age": "Age about {age:.0f}",
}


class Reason(TypedDict):
    group: str
    text: str
    effect: float


def in_words(facts: Row, effects: Row) -> list[Reason]:
    """Give each recorded group's fact and its effect, largest first."""
    return [
        {"group": group, "text": _describe(group, facts), "effect": round(effect, 4)}
        for group, effect in sorted(effects.items(), key=lambda item: -abs(item[1]))
        if _is_recorded(group, facts)
    ]


def _is_recorded(group: str, facts: Row) -> bool:
    match group:
        case "weekday":
            return facts["days_logged_weekday"] > 0
        case "last_year":
            return facts["days_logged_year"] > facts["days_logged"]
    return group not in GROUPS or not all(isnan(facts[column]) for column in GROUPS[group])


def _describe(group: str, facts: Row) -> str:
    match group:
        case "own_rate":
            # Recent days weigh most in the running rate, so they lead.
            recent = _describe("last_two_weeks", facts)
            earlier = facts["days_logged"] - facts["days_logged_14"]
            headaches = facts["headache_days"] - facts["headache_days_14"]
            return f"{recent}, and {headaches:.0f} of {earlier:.0f} before" if earlier else recent
        case "long_run":
            return _share(facts, "", HISTORY_DAYS)
        case "last_year":
            return _share(facts, "_year", TRACK_RECORD_DAYS)
        case "weekday":
            name = WEEKDAYS[date.fromordinal(int(facts["day"])).weekday()]
            return _share(facts, "_weekday", HISTORY_DAYS, name)
        case "last_two_weeks" if facts["days_logged_14"] == 14:
            return f"Headache on {facts['headache_days_14']:.0f} of the last 14 days"
        case "last_two_weeks":
            return _share(facts, "_14", 14)
        case "last_days":
            return _run(int(facts["run_days"])) + _what_followed(facts)
        case "cycle":
            where = "in or near" if facts["menstrual_window"] else "outside"
            return f"Cycle day {facts['cycle_day']:.0f}, {where} the menstrual window"
        case "headache_type":
            kinds = {(1, 0): "with aura", (0, 1): "without aura", (1, 1): "with and without aura"}
            return f"Migraine {kinds[int(facts['aura']), int(facts['no_aura'])]}"
        case "sex":
            return "Female" if facts["female"] else "Male"
    return PHRASES[group].format_map(facts)


def _share(facts: Row, suffix: str, span: int, day: str = "day") -> str:
    headaches, logged = round(facts[f"headache_days{suffix}"]), round(facts[f"days_logged{suffix}"])
    return f"Headache on {headaches} of {logged} logged {_plural(day, logged)} in {span // 7} weeks"


def _plural(word: str, count: int) -> str:
    return word if count == 1 else f"{word}s"


def _what_followed(facts: Row) -> str:
    days = round(facts["days_logged_after_same"])
    if not days or facts["trust_rate_after_same"] < PATTERN_TRUST:
        return ""
    kind = "headache" if facts["run_days"] > 0 else "headache-free"
    return f", and headache followed {facts['headache_days_after_same']:.0f} of {days} {kind} {_plural('day', days)}"


def _run(run: int) -> str:
    if run == 0:
        return "The day before is not logged"
    state = "Headache" if run > 0 else "No headache"
    return f"{state} the day before" if abs(run) == 1 else f"{state} {abs(run)} days running"
