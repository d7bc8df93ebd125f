"""A patient's BoNT-A cycles and other preventives, each against the month before it began."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property
from itertools import zip_longest
from typing import Any

from django.db import DEFAULT_DB_ALIAS

from clinic.models import Baseline, Injection
from clinic.treatments.rules import response, toxin
from diary import sql
from diary.models import Course, Patient
from diary.models.choices import StopReason
from diary.record import reads, summary
from diary.rules import drugs, months
from diary.rules.months import MONTH, Period
from diary.rules.questionnaires import HIT6
from diary.rules.questionnaires.instrument import SHIPPED_WORDING

FAILURES = (StopReason.NO_BENEFIT, StopReason.SIDE_EFFECTS, StopReason.UNSUITABLE)
DAY = timedelta(1)


def _stored(model: Any, patient: Patient, order: str) -> list[Any]:
    names = ("id", *sql.columns(model))
    rows = sql.select(model, names, f'patient_id = %s ORDER BY "{order}"', patient.pk)
    return [model.from_db(DEFAULT_DB_ALIAS, names, row) for row in rows]


class Treatments:
    def __init__(self, patient: Patient, days: months.Days, hit6: Sequence[response.Score]) -> None:
        self.patient, self.days, self.hit6 = patient, days, hit6
        self.today = patient.today()
        self.last_day = months.last_day(days, self.today)
        self.injections = _stored(Injection, patient, "date")
        self.starts = toxin.course_starts([injection.date for injection in self.injections])
        self.courses = reads.entries(patient, Course)

    @cached_property
    def on_toxin(self) -> bool:
        stopped_on = self.patient.toxin_stopped_on or date.min
        return bool(self.injections) and self.injections[-1].date > stopped_on

    @property
    def has_unofficial_hit6(self) -> bool:
        return any(score["wording"] == SHIPPED_WORDING for score in self.hit6)

    @cached_property
    def injection_due_on(self) -> date | None:
        return self.injections[-1].date + timedelta(response.CYCLE) if self.on_toxin else None

    @cached_property
    def current_courses(self) -> list[dict[str, Any]]:
        return [course for course in self.courses if not course["stopped_on"]]

    @cached_property
    def failed_courses(self) -> list[dict[str, Any]]:
        return [c for c in self.courses if c["stopped_on"] and c["stop_reason"] in FAILURES]

    @cached_property
    def toxin_baseline(self) -> response.Baseline | None:
        return self._toxin_baselines[self.starts[-1]] if self.injections else None

    @cached_property
    def baseline(self) -> response.Baseline | None:
        """From before the treatment that the patient is on. An add-on drug does not reset it."""
        if self.on_toxin:
            return self.toxin_baseline
        starts = [(course["date"], course["drug"]) for course in self.current_courses]
        periods: list[response.Baseline] = [
            {**months.period(self.days, start - DAY), "label": f"before {name}"}
            for start, name in [*starts, (self.patient.treatment_started_on, "treatment")]
            if start
        ]
        covered = [period for period in periods if period["logged_days"]]
        return min(covered, key=lambda period: months.rate(period) is None, default=None)

    @cached_property
    def _toxin_baselines(self) -> dict[date, response.Baseline]:
        found: dict[date, response.Baseline] = {}
        for frozen in _stored(Baseline, self.patient, "last"):
            in_diary = months.period(self.days, frozen.last)
            # Nothing was worth freezing if the diary was copied in after the injection.
            is_frozen = months.rate(frozen.counts) is not None
            period: Period = in_diary | frozen.counts if is_frozen else in_diary
            found[frozen.last + DAY] = {
                **period,
                "label": "before BoNT-A" + ", from the clinic’s records" * (not frozen.from_diary),
                "from_diary": frozen.from_diary,
                "is_frozen": is_frozen,
                "diary_differs": frozen.from_diary and period != in_diary,
            }
        return found

    @cached_property
    def cycles(self) -> list[dict[str, Any]]:
        cycles = []
        for index, (this, following) in enumerate(
            zip_longest(self.injections, self.injections[1:])
        ):
            start = self.starts[index]
            until = following.date - DAY if following else self.last_day
            cycles.append(
                {
                    "number": index - self.starts.index(start) + 1,
                    "id": this.pk,
                    "lot": this.lot,
                    "units": this.units,
                    "total_units": sum(this.units.values()),
                    "off_protocol": this.off_protocol,
                    "adverse_effects": this.adverse_effects,
                    "comment": this.comment,
                    "finished": bool(following) or self._is_due_for_review(this.date, until),
                    **response.assess(self.days, self._toxin_baselines[start], this.date, until),
                    **self._hit6(start, this.date, until),
                }
            )
        return cycles

    @cached_property
    def preventives(self) -> list[dict[str, Any]]:
        return [self._preventive(course) for course in self.courses]

    @cached_property
    def guidelines(self) -> list[dict[str, Any]]:
        """Start rules are judged as at the first injection, or today if there has been none."""
        start = self.starts[-1] if self.injections else self.last_day + DAY
        finished = [cycle for cycle in self.cycles if cycle["finished"] and cycle["start"] >= start]
        treated = months.series(
            self.days, self.last_day, ((self.last_day - start).days + 1) // MONTH
        )
        candidate = self.candidate(start - DAY)
        return [
            {
                "name": name,
                "start": toxin.start_rule(guideline, candidate),
                "stop": toxin.stop_rule(guideline, finished, treated) if self.on_toxin else None,
            }
            for name, guideline in toxin.guidelines(self.patient.clinic.guideline_changes).items()
        ]

    def candidate(self, on: date) -> toxin.Candidate:
        born = self.patient.birth_year
        overused = any(use["overused"] for use in summary.medication(self.days, on))
        month = months.period(self.days, on)
        # Without drug classes, a month can be cleared only by being under every threshold.
        classified = all(
            d["drug_classes"] for d in months.within(self.days, on) if d["acute_medication"]
        )
        rate = months.rate(month, "acute_medication")
        is_clear = rate is not None and (classified or rate < 10)
        failed = {drugs.usual_name(c["drug"]) for c in self.failed_courses if c["date"] <= on}
        return toxin.Candidate(
            ages=(on.year - born - 1, on.year - born) if born else None,
            chronic_migraine=self.patient.chronic_migraine,
            failed_preventives=sorted(failed) if self.courses else None,
            overuse=overused or (False if is_clear else None),
            overuse_managed=self.patient.overuse_managed,
        )

    def _preventive(self, course: dict[str, Any]) -> dict[str, Any]:
        start, until = course["date"], course["stopped_on"] or self.last_day
        return {
            **{
                name: course[name] for name in ("id", "drug", "amount", "stopped_on", "stop_reason")
            },
            "finished": bool(course["stopped_on"]) or self._is_due_for_review(start, until),
            **response.assess(self.days, months.period(self.days, start - DAY), start, until),
            **self._hit6(start, start, until),
        }

    def _hit6(self, first_start: date, start: date, until: date) -> dict[str, Any]:
        before = response.score_before(self.hit6, first_start)
        after = response.score_after(
            self.hit6, start, until + DAY
        )  # Often asked at the next visit.
        change = response.score_change(before, after)
        meaningful = None if change is None else HIT6.is_meaningful(change)
        return {"hit6": after, "hit6_change": change, "hit6_meaningful": meaningful}

    @staticmethod
    def _is_due_for_review(start: date, until: date) -> bool:
        return (until - start).days + 1 >= response.REVIEW_FROM
