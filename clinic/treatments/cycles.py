"""BoNT-A cycles as the response models see them: what was known at the injection, and the result."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from clinic.models import BaselineRecord, Injection, PastCycle
from clinic.patients.review import COUNTED, Review
from clinic.prediction.consent import without_declined
from clinic.treatments.results import Treatments
from clinic.treatments.rules import outcomes, predictors, response, toxin
from clinic.treatments.rules.outcomes import Result
from clinic.treatments.rules.predictors import Values
from diary import sql
from diary.models import Clinic, Intake, Patient
from diary.rules import drugs, months
from diary.rules.intake import answers


class Cycle(NamedTuple):
    person: str
    number: int
    values: Values
    result: Result

    @property
    def stage(self) -> str:
        return "first" if self.number == 1 else "later"


class Cycles:
    def __init__(self, treatments: Treatments) -> None:
        self.treatments, self.patient = treatments, treatments.patient
        patient, by_reference = self.patient, "clinic_id = %s AND reference = %s ORDER BY number"
        past = sql.named(PastCycle, by_reference, patient.clinic_id, patient.reference)
        self.imported = _imported(past)
        self.records = sql.named(BaselineRecord, "patient_id = %s ORDER BY date, id", patient.pk)
        self.intakes = sql.named(
            Intake, "patient_id = %s AND NOT deleted ORDER BY revision", patient.pk
        )

    def finished(self) -> list[Cycle]:
        return [self._given(n) for n, row in enumerate(self.treatments.cycles) if row["finished"]]

    def upcoming(self) -> Cycle:
        """The cycle under way, until it can be judged, and then the next."""
        treatments = self.treatments
        if not self.is_in_course:
            return self._cycle(
                treatments.today,
                treatments.today,
                months.period(treatments.days, treatments.last_day),
                [],
            )
        last = treatments.cycles[-1]
        if self.is_under_way:
            return self._given(len(treatments.cycles) - 1)
        earlier = [_result(row) for row in treatments.cycles[-last["number"] :]]
        return self._cycle(treatments.today, treatments.starts[-1], last["baseline"], earlier)

    @property
    def is_in_course(self) -> bool:
        """Whether an injection today would carry on the latest course."""
        dates = [injection.date for injection in self.treatments.injections]
        return (
            bool(dates)
            and toxin.course_starts([*dates, self.treatments.today])[-1]
            == self.treatments.starts[-1]
        )

    @property
    def is_under_way(self) -> bool:
        return self.is_in_course and not self.treatments.cycles[-1]["finished"]

    def recorded(self, on: date, start: date, baseline: Any) -> Values:
        """What the intake, the diary and the treatment history had already answered."""
        patient, treatments = self.patient, self.treatments
        intake = next((row for row in reversed(self.intakes) if row.date <= on), None)
        case = answers.cases(intake.answers)[0] if intake else {}
        hit6 = response.score_before(treatments.hit6, start)
        found = {
            "age": start.year - patient.birth_year if patient.birth_year else case.get("age"),
            "female": Patient.is_female(patient.sex),
            "headache_days": months.rate(baseline),
            "migraine_days": months.rate(baseline, "migraine"),
            "medication_days": months.rate(baseline, "acute_medication"),
            "hit6": hit6 and hit6["score"],
            "chronic": patient.chronic_migraine,
            "overuse": treatments.candidate(start - timedelta(1)).overuse,
        }
        if courses := [course for course in treatments.courses if course["date"] < start]:
            tried = {drugs.usual_name(course["drug"]).casefold() for course in courses}
            found |= {key: bool(tried & names) for key, names in predictors.PREVENTIVES.items()}
            found["preventives_tried"] = len(tried)
            found["on_preventive"] = any(
                (course["stopped_on"] or date.max) >= start for course in courses
            )
        past = self._imported_before(start)
        imported = (
            {key: n for key, n in past[-1].values.items() if key in predictors.BASELINE}
            if past
            else {}
        )
        return predictors.from_intake(case) | predictors.known(found) | imported

    def _imported_before(self, start: date) -> list[Cycle]:
        """Imported cycles have no dates, so the first course recorded here carries them on."""
        return self.imported if start <= min(self.treatments.starts, default=start) else []

    def _given(self, index: int) -> Cycle:
        rows, start = self.treatments.cycles, self.treatments.starts[index]
        row = rows[index]
        earlier = [_result(before) for before in rows[index - row["number"] + 1 : index]]
        cycle = self._cycle(row["start"], start, row["baseline"], earlier)
        return cycle._replace(result=_result(row))

    def _cycle(self, on: date, start: date, baseline: Any, earlier: list[Result]) -> Cycle:
        if past := self._imported_before(start):
            earlier = _results(past, past[-1].number) + earlier
        typed: Values = next((row.values for row in reversed(self.records) if row.date <= on), {})
        values = (
            self.recorded(on, start, baseline) | typed | predictors.from_earlier_cycles(earlier)
        )
        return Cycle(self.patient.reference, len(earlier) + 1, values, {})


def cycles_of(patient: Patient) -> Cycles:
    return Cycles(Review(patient, COUNTED).treatments)


def candidates(clinic: Clinic) -> QuerySet[Patient]:
    """Those who get a chance of response."""
    return clinic.patients.filter(
        Exists(Injection.objects.filter(patient=OuterRef("pk")))
        | Q(chronic_migraine=True)
        | Exists(BaselineRecord.objects.filter(patient=OuterRef("pk")))
        | Exists(clinic.past_cycles.filter(reference=OuterRef("reference")))
    )


def of_clinic(clinic: Clinic, most: int | None = None) -> Iterator[Cycle]:
    """Imported cycles, then those of its `most` newest patients, without anyone who declined."""
    past = without_declined(clinic.past_cycles.all(), clinic).order_by("reference", "number")
    for _, rows in groupby(past, attrgetter("reference")):
        yield from _imported(rows)
    treated = clinic.patients.filter(injections__isnull=False).exclude(allows_training=False)
    for patient in reversed(list(treated.distinct().order_by("-pk")[:most])):
        yield from cycles_of(patient).finished()


def _imported(rows: Iterable[PastCycle]) -> list[Cycle]:
    """One person's, oldest first."""
    cycles: list[Cycle] = []
    values: Values = {}
    for row in rows:
        values = row.values | values  # The baseline is the earliest row's, never a later one's.
        known = values | predictors.from_earlier_cycles(_results(cycles, row.number - 1))
        cycles.append(
            Cycle(row.reference, row.number, known, outcomes.from_measures(values, row.after))
        )
    return cycles


def _results(cycles: list[Cycle], count: int) -> list[Result]:
    by_number = {cycle.number: cycle.result for cycle in cycles}
    return [by_number.get(number, {}) for number in range(1, count + 1)]


def _result(cycle: Mapping[str, Any]) -> Result:
    change, after = cycle["hit6_change"], cycle["hit6"] and cycle["hit6"]["score"]
    return {
        "headache_fall": cycle["falls"]["headache"],
        "hit6_fall": None if change is None else response.fall(after - change, after),
        "reduction": cycle["reduction_grade"],
        "adverse_effects": cycle["adverse_effects"],
    }
