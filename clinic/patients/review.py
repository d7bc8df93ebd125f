"""One patient, as reviewed at a visit. The chart, documents, API and export all read this."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from clinic.patients.rules import menstrual, outlook, triggers
from clinic.treatments.results import Treatments
from clinic.treatments.rules import response
from diary import sql
from diary.models import Day, Dose, Forecast, Patient, choices
from diary.record import questionnaires, reads, summary
from diary.rules import drugs, months
from diary.rules.months import MONTH
from diary.rules.questionnaires import HIT6, INSTRUMENTS

YEAR = timedelta(365)
# Enough of a day for monthly counts, treatments and the worklist, and twice as quick to read.
COUNTED = ("date", "checked_in", "hours", "drug_classes", *months.DAY_MEASURES)


class Review:
    """Each part is worked out when first asked for."""

    def __init__(self, patient: Patient, day_fields: tuple[str, ...] = reads.DAY_FIELDS) -> None:
        self.patient = patient
        self.today = patient.today()
        rows: list[Any] = sql.dicts(Day, day_fields, "patient_id = %s ORDER BY date", patient.pk)
        self.days = {day["date"]: day for day in rows}
        self.month = months.period(self.days, months.last_day(self.days, self.today))
        self.questionnaires = questionnaires.histories(patient)
        self.hit6_scores = self.questionnaires["hit6"]["scores"]
        self.treatments = Treatments(patient, self.days, self.hit6_scores)

    @cached_property
    def baseline(self) -> response.Baseline | None:
        """The month before the current treatment, or else the diary's first whole month."""
        if self.treatments.baseline:
            return self.treatments.baseline
        first_month_ends = min(self.days, default=self.today) + timedelta(MONTH - 1)
        if first_month_ends >= self.month["first"]:
            return None
        return {**months.period(self.days, first_month_ends), "label": "the diary’s first month"}

    @cached_property
    def falls(self) -> dict[str, float | None]:
        """Not stated while the last 28 days still reach back into the baseline."""
        apart = self.baseline and self.baseline["last"] < self.month["first"]
        return response.falls(self.baseline if apart else None, self.month)

    @property
    def other_scores(self) -> dict[str, list[dict[str, Any]]]:
        """By name, each questionnaire besides HIT-6 that has been answered."""
        return {
            INSTRUMENTS[key].name: history["scores"]
            for key, history in self.questionnaires.items()
            if key != HIT6.key and history["scores"]
        }

    @cached_property
    def hit6(self) -> dict[str, Any] | None:
        if not self.hit6_scores:
            return None
        latest = self.hit6_scores[-1]
        start = self.baseline and self.baseline["last"] + timedelta(1)
        before = response.score_before(self.hit6_scores, start) if start else None
        change = response.score_change(before, latest)
        return {
            **latest,
            "baseline": before["score"] if before and change is not None else None,
            "change_from_baseline": change,
            "meaningful_from_baseline": None if change is None else HIT6.is_meaningful(change),
        }

    @cached_property
    def medication(self) -> list[dict[str, Any]]:
        return summary.medication(self.days, self.month["last"])

    @cached_property
    def forecast(self) -> Forecast:
        return summary.forecast(self.patient)

    @cached_property
    def outlook(self) -> dict[str, Any] | None:
        ahead = self.forecast.outlook
        return outlook.for_patient(ahead, self.month, self.treatments.baseline) if ahead else None

    @cached_property
    def last_logged_on(self) -> date | None:
        return max((day for day in self.days if day <= self.month["last"]), default=None)

    @cached_property
    def triggers(self) -> list[dict[str, Any]]:
        return triggers.patterns(self._last_year, choices.Trigger.values)

    @cached_property
    def menstrual(self) -> dict[str, Any] | None:
        return menstrual.pattern(self._last_year)

    @cached_property
    def drug_results(self) -> list[dict[str, Any]]:
        """Each acute drug's doses in the last year, and how they had worked at two hours."""
        answers: defaultdict[str, Counter[str]] = defaultdict(Counter)
        doses = Dose.objects.filter(patient=self.patient, deleted=False, date__gt=self.today - YEAR)
        for name, helped in doses.filter(drug_class__in=drugs.ACUTE).values_list("drug", "helped"):
            answers[drugs.usual_name(name)][helped] += 1
        return [
            {
                "drug": name,
                "doses": counts.total(),
                "rated": counts.total() - counts[""],
                **{answer: counts[answer] for answer in choices.Helped.values},
            }
            for name, counts in sorted(answers.items(), key=lambda item: -item[1].total())
        ]

    @cached_property
    def _last_year(self) -> months.Days:
        return {day: row for day, row in self.days.items() if day > self.today - YEAR}
