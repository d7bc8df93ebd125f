"""Tests that several diagnoses share."""

from clinic.diagnosis.rules.facts import Diagnosis, Facts, Test
from diary.rules.logic import Answer, all_of, any_of, negated

HOUR = 60
SEVERE_PAIN = 7
AUTONOMIC = ("red_eye", "tears", "nose", "swelling", "sweating", "droop")


def meets(*diagnoses: Diagnosis) -> Test:
    return lambda f: any_of(*(all_of(*diagnosis.answers(f)) for diagnosis in diagnoses))


def in_attacks(f: Facts, key: str, least: float, most: float = float("inf")) -> Answer:
    """Tests a range that only a headache which comes and goes can meet."""
    return (
        False
        if f.case.get("pattern") in ("continuous", "aura_only")
        else f.between(key, least, most)
    )


def attacks(count: int) -> Test:
    return lambda f: in_attacks(f, "attacks", count)


def lasts(least: float, most: float) -> Test:
    return lambda f: in_attacks(f, "minutes", least, most)


def painful(f: Facts) -> bool:
    return f.case.get("pattern") != "aura_only"


def over_three_months(f: Facts) -> Answer:
    return f.between("months", 3.001)


def frequent(f: Facts, days: int, key: str = "days") -> Answer:
    """Whether it has come on so many days a month, for over three months."""
    return painful(f) and all_of(f.between(key, days), f.get("frequent_long"))


def autonomic(f: Facts, *more: str) -> Answer:
    """Whether there are autonomic signs on the side of the pain. Pain with no side has none."""
    return (
        False if f.case.get("side") in ("both", "whole") else f.has("autonomic", *AUTONOMIC, *more)
    )


def autonomic_or_restless(f: Facts) -> Answer:
    return any_of(autonomic(f), f.has("symptoms", "restless"))


def lacks(test: Test) -> Test:
    return lambda f: negated(test(f))
