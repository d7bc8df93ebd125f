"""Fills a clinic from `ml.simulation`."""

import random
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

from django.utils import timezone

from deploy.demo.entries import Diary
from diary.accounts import clinics
from diary.models import Clinic, Course, Patient, choices
from ml.simulation import TRIGGERS, simulate

CAUSES = {"menstrual_window": 1.7, "high_stress": 1.3}
PREVENTIVES = ["Topiramate", "Propranolol", "Amitriptyline", "Candesartan"]
TRIGGER_NAMES = dict(zip(TRIGGERS, choices.Trigger.values, strict=True))


def populate(
    clinic: Clinic,
    patients: int,
    days: int,
    seed: int = 0,
    stories: Sequence[Callable[[Diary], None]] = (),
) -> list[Patient]:
    yesterday = timezone.now().date() - timedelta(1)
    cohort = simulate(patients, days, yesterday.toordinal(), seed, level=(-1.2, 0.7), causes=CAUSES)
    added = []
    for number, (_, rows) in enumerate(cohort.days.groupby("patient")):
        patient = _add_patient(clinic, number, cohort.patients.iloc[number])
        answers = {date.fromordinal(row["day"]): _answers(row) for row in rows.to_dict("records")}
        diary = Diary(patient, random.Random(f"{seed} {number}"), answers)
        preventive = {"date": patient.treatment_started_on, "drug": diary.dice.choice(PREVENTIVES)}
        diary.extra.append((Course, preventive))
        if number < len(stories):
            stories[number](diary)
        diary.save()
        added.append(patient)
    return added


def _answers(row: Any) -> dict[str, Any]:
    return {
        **{name: row[name] for name in ("headache", "sleep_hours", "bleeding")},
        "stress": int(row["stress"]),
        "triggers": sorted(name for column, name in TRIGGER_NAMES.items() if row[column]),
    }


def _add_patient(clinic: Clinic, number: int, truth: Any) -> Patient:
    return clinics.add_patient(
        clinic,
        f"S{number + 1:03}",
        name=f"Simulated patient {number + 1:02}",
        birth_year=date.fromordinal(truth["birth_day"]).year,
        sex="female" if truth["female"] else "male",
        headache_type="aura" if truth["aura"] else "no_aura",
        treatment_started_on=date.fromordinal(truth["treatment_day"]),
    )
