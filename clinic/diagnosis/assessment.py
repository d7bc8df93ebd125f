"""Everything on a patient's diagnosis page."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from clinic.diagnosis.rules import from_diary, groups, opinions
from clinic.diagnosis.rules.classify import Classification, classify
from clinic.models import Alert, Case, Opinion
from clinic.prediction import registry
from clinic.prediction.consent import without_declined
from clinic.worklist import lists
from diary.models import Attack, Clinic, Dose, Intake, Job, Patient
from diary.record import reads
from diary.rules import drugs, months
from diary.rules.intake import answers, flags
from diary.rules.intake.questions import MAX_HEADACHES

DIARY_READ = timedelta(183)


def latest_intake(patient: Patient) -> Intake | None:
    return Intake.objects.filter(patient=patient, deleted=False).order_by("revision").last()


def consented_cases(clinic: Clinic) -> QuerySet[Case]:
    return without_declined(clinic.cases.exclude(patient__allows_training=False), clinic)


def usable_cases(clinic: Clinic) -> QuerySet[Case]:
    return consented_cases(clinic).exclude(state=Case.State.WITHDRAWN).order_by("pk")


def library(clinic: Clinic) -> QuerySet[Case]:
    return usable_cases(clinic).filter(state=Case.State.IN_LIBRARY)


@dataclass
class Headache:
    number: int
    case: answers.Case
    rules: Classification
    confirmed: Case | None
    models: dict[str, dict[str, Any]]  # Each with its `reading`, `reasons` and `rule`.
    similar: list[dict[str, Any]]

    @property
    def contradictions(self) -> list[str]:
        return list(answers.contradictions(self.case))

    @property
    def verdicts(self) -> dict[str, str]:
        """The group that the rules and each model that does not abstain arrive at."""
        lead = {"rules": groups.group_of(self.rules.lead.code)} if self.rules.lead else {}
        return lead | {
            name: row["reading"].verdict
            for name, row in self.models.items()
            if row["reading"].verdict
        }

    @property
    def concerns(self) -> list[str]:
        return sorted({name for row in self.models.values() for name in row["reading"].concerns})


class Diagnosis:
    def __init__(self, patient: Patient) -> None:
        self.patient = patient
        self.intake = latest_intake(patient)
        self.cases = answers.cases(self.intake.answers) if self.intake else []
        age = flags.oldest_age(patient.birth_year, patient.today().year)
        # From the answers alone: nothing below is consulted, so no model can lower one.
        self.flags = (
            flags.in_intake(self.intake.answers, self.intake.finished, age) if self.intake else []
        )
        self.unchecked = [key for key in flags.unchecked(self.cases) if key != "age" or age is None]

    @cached_property
    def other_flags(self) -> list[Alert]:
        """Unresolved red flags that the answers do not show: from the diary, or since changed."""
        shown = [flag.sign or flag.key for flag in self.flags]
        alerts = lists.unresolved(self.patient).exclude(subject__in=shown)
        return [alert for alert in alerts if alert.is_red_flag]

    @cached_property
    def version(self) -> Any:
        return registry.served_model(self.patient.clinic, Job.Kind.DIAGNOSIS)

    @cached_property
    def opinion(self) -> Opinion | None:
        """Only one that was formed from these answers, by the version now in use."""
        if not (self.intake and self.version):
            return None
        current = {"intake_revision": self.intake.revision, "model_version": self.version.number}
        return Opinion.objects.filter(patient=self.patient, **current).first()

    @cached_property
    def confirmations(self) -> list[Case]:
        """Made on this page, rather than imported."""
        keys = [Case.key_for(self.patient, n + 1) for n in range(MAX_HEADACHES)]
        rows = self.patient.cases.filter(key__in=keys)
        return list(rows.order_by("key"))

    @cached_property
    def confirmed(self) -> dict[int, Case]:
        """By the number of the headache that each one's answers describe."""
        pairs = answers.pair([case.answers for case in self.confirmations], self.cases)
        return {now + 1: self.confirmations[earlier] for now, earlier in pairs.items()}

    @property
    def unmatched(self) -> list[Case]:
        return [case for case in self.confirmations if case not in self.confirmed.values()]

    @cached_property
    def headaches(self) -> list[Headache]:
        stored = (
            self.opinion.headaches
            if self.opinion
            else [{"models": {}, "similar": []}] * len(self.cases)
        )
        return [
            Headache(
                number,
                case,
                rules,
                self.confirmed.get(number),
                {
                    name: row | {"reading": opinions.read(row["chances"])}
                    for name, row in found["models"].items()
                },
                self._similar(case, found["similar"]) if rules.needs_case_library else [],
            )
            for number, (case, rules, found) in enumerate(
                zip(self.cases, classify(self.cases), stored, strict=True), 1
            )
        ]

    @cached_property
    def diary_cases(self) -> list[answers.Case]:
        patient, today = self.patient, self.patient.today()
        recent = {"patient": patient, "deleted": False, "date__gt": today - DIARY_READ}
        doses = Dose.objects.filter(**recent, drug_class__in=drugs.ACUTE).exclude(helped="no")
        days = {day["date"]: day for day in reads.days(patient, today - DIARY_READ)}
        age = self.cases[0].get("age") if self.cases else None
        return from_diary.cases(
            list(Attack.objects.filter(**recent)),
            set(doses.values_list("date", flat=True)),
            days,
            months.last_day(days, today),
            age or (patient.birth_year and today.year - patient.birth_year - 1),
        )

    @cached_property
    def diary(self) -> list[tuple[answers.Case, Classification]]:
        known = {
            key: case[key]
            for case in self.cases
            for key in ("sex", "known_migraine")
            if key in case
        }
        return list(
            zip(
                self.diary_cases, classify([known | case for case in self.diary_cases]), strict=True
            )
        )

    @cached_property
    def disagreements(self) -> list[str]:
        said = {groups.group_of(row.rules.lead.code) for row in self.headaches if row.rules.lead}
        leads = [
            rules.lead
            for _, rules in self.diary
            if rules.lead and said and groups.group_of(rules.lead.code) not in said
        ]
        return [
            *from_diary.disagreements(self.cases, self.diary_cases),
            *(
                f"The diary suggests {lead.name.lower()}, which the intake does not."
                for lead in leads
            ),
        ]

    def _similar(self, case: answers.Case, found: list[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Looked up afresh, so that a withdrawn case goes at once."""
        others = (
            library(self.patient.clinic)
            .exclude(patient=self.patient)
            .in_bulk([row["case"] for row in found])
        )
        return [
            {
                "similarity": row["similarity"],
                "code": other.code,
                "differences": answers.differences(case, other.answers),
            }
            for row in found
            if (other := others.get(row["case"]))
        ]
