"""Every diagnosis against a case, and the lead among those that are met."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from math import inf
from typing import NamedTuple

from clinic.diagnosis.rules import autonomic, migraine, others, tension
from clinic.diagnosis.rules.facts import Diagnosis, Facts
from diary.rules.intake.answers import Case
from diary.rules.intake.questions import MOST_DAYS, QUESTIONS
from diary.rules.logic import Answer, all_of

# In order of precedence: definite before probable, and a subtype before its parent.
LEADING = (
    autonomic.HEMICRANIA_CONTINUA,
    others.NEW_DAILY,
    migraine.CHRONIC,
    migraine.STATUS,
    *autonomic.IN_ATTACKS,
    *migraine.AURA_TYPES,
    migraine.WITHOUT_AURA,
    *others.IN_ATTACKS,
    *tension.DEFINITE,
    *migraine.PROBABLE,
    tension.PROBABLE,
)
ACCOMPANYING = (*others.OVERUSE, *migraine.MENSTRUAL)
DIAGNOSES = {row.code: row for row in (others.THUNDERCLAP, *LEADING, *ACCOMPANYING)}
# Each probable diagnosis, and the definite ones that it falls short of.
PROBABLE = {"1.5.1": ("1.1",), "1.5.2": ("1.2",), "2.4": ("2.3", "2.2", "2.1")}


class Criterion(NamedTuple):
    """One ICHD-3 criterion, against a case."""

    text: str
    met: Answer
    questions: list[str]  # The keys that would settle it.

    @property
    def needs_clinician(self) -> bool:
        return bool(self.questions) and not any(QUESTIONS[key].text for key in self.questions)


@dataclass
class Result:
    """One diagnosis, against a case."""

    code: str
    name: str
    criteria: list[Criterion]
    set_aside: str = ""  # Why it cannot stand, though its criteria may be met.

    @property
    def met(self) -> Answer:
        return all_of(*(criterion.met for criterion in self.criteria))


@dataclass
class Classification:
    """Every diagnosis against one kind of headache, by ICHD-3 code."""

    results: dict[str, Result]

    @property
    def candidates(self) -> list[Result]:
        return [result for result in self.results.values() if result.met]

    @property
    def undecided(self) -> list[Result]:
        return [r for r in self.results.values() if r.met is None and not r.set_aside]

    @property
    def is_thunderclap(self) -> bool:
        return bool(self.results[others.THUNDERCLAP.code].met)

    @property
    def lead(self) -> Result | None:
        """The diagnosis that takes precedence. A thunderclap has none: it must be investigated."""
        if self.is_thunderclap:
            return None
        leading = (self.results[diagnosis.code] for diagnosis in LEADING)
        return next((result for result in leading if result.met and not result.set_aside), None)

    @property
    def awaiting_findings(self) -> list[Result]:
        """The diagnoses that would take the lead, and lack only what a clinician can find."""
        above = takewhile(lambda r: r is not self.lead, (self.results[d.code] for d in LEADING))
        return [
            result
            for result in above
            if not self.is_thunderclap
            and result in self.undecided
            and all(c.met or c.needs_clinician for c in result.criteria)
        ]

    @property
    def accompanying(self) -> list[Result]:
        return [self.results[row.code] for row in ACCOMPANYING if self.results[row.code].met]

    @property
    def needs_case_library(self) -> bool:
        return self.lead is not None and self.lead.code in PROBABLE


def classify(cases: Sequence[Case]) -> list[Classification]:
    """Applies the criteria to each kind of headache that one patient has."""
    days = [case.get("days") for case in cases if case.get("pattern") != "aura_only"]
    total = sum(filter(None, days))
    # Days of different kinds are taken not to overlap. Below 15, a missing kind could tip it,
    # and so could the top of each range: "4 to 9" twice is anything from 8 to 18.
    most = inf if None in days else sum(MOST_DAYS.get(n, n) for n in filter(None, days))
    all_days = None if total < 15 <= most else total
    has_migraine = any(migraine.WITHOUT_AURA.is_met(Facts(case)) for case in cases)
    shared = {"all_days": all_days, "migraine_in_another_kind": has_migraine}
    found = [
        {code: _result(row, shared | case) for code, row in DIAGNOSES.items()} for case in cases
    ]
    is_chronic = any(results[migraine.CHRONIC.code].met for results in found)
    return [Classification(_with_exclusions(results, is_chronic)) for results in found]


def _result(diagnosis: Diagnosis, case: Case) -> Result:
    criteria = []
    for text, test in diagnosis.criteria.items():
        met = test(facts := Facts(case))
        lacked = ("days" if key == "all_days" else key for key in facts.lacked)
        questions = [key for key in dict.fromkeys(lacked) if met is None and _can_ask(key, case)]
        criteria.append(Criterion(text, met, questions))
    return Result(diagnosis.code, diagnosis.name, criteria)


def _can_ask(key: str, case: Case) -> bool:
    tests = QUESTIONS[key].when
    return key not in case and (not tests or any(test.holds(case) is not False for test in tests))


def _with_exclusions(results: dict[str, Result], is_chronic_migraine: bool) -> dict[str, Result]:
    def met(*codes: str) -> bool:
        return any(results[code].met for code in codes)

    def set_aside(reason: str, *codes: str) -> None:
        for code in codes:
            results[code].set_aside = results[code].set_aside or reason

    if met("3.4"):
        set_aside("Hemicrania continua takes precedence.", "4.10", "1.3", "2.3")
    if met("4.10"):
        set_aside("New daily persistent headache takes precedence.", "1.3", "2.3")
    if is_chronic_migraine:
        set_aside("Chronic migraine takes in tension-type days.", "2.1", "2.2", "2.3", "2.4")
    if met(*(row.code for row in others.OVERUSE)):
        set_aside("Medication overuse excludes it.", "1.4.1")
    if any(
        results[row.code].met and not results[row.code].set_aside
        for row in LEADING
        if row.code not in PROBABLE
    ):
        set_aside("A definite diagnosis takes precedence.", *PROBABLE)
    return results
