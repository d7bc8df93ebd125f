"""Entries that staff copy from a paper diary."""

from datetime import date, time
from typing import Any
from uuid import uuid5

from django.db import transaction

from diary.models import CheckIn, Dose, Patient
from diary.record import writes
from diary.record.reads import Row

MAX_DRUGS_A_DAY = 4


def dose_keys(patient: Patient, day: date) -> list[str]:
    """The keys of a day's paper doses. They are fixed, so saving a sheet twice doubles nothing."""
    return [str(uuid5(patient.uid, f"paper {day} {n}")) for n in range(MAX_DRUGS_A_DAY)]


@transaction.atomic
def save_days(patient: Patient, rows: dict[date, Row], actor: Any) -> None:
    """Saves a sheet. Each row holds only what was changed: fields of `CheckIn`, and `drugs`."""
    for day, row in rows.items():
        if answers := {name: value for name, value in row.items() if name != "drugs"}:
            writes.put(patient, CheckIn, key=str(day), data={"date": day, **answers}, actor=actor)
        if "drugs" in row:
            keys = dose_keys(patient, day)
            for key, drug in zip(keys, row["drugs"], strict=False):
                dose = {"at": patient.local(day, time(12)), "time_known": False, "drug": drug}
                writes.put(patient, Dose, key=key, data=dose, actor=actor)
            for extra in Dose.objects.filter(patient=patient, key__in=keys[len(row["drugs"]) :]):
                writes.edit(patient, extra, {"deleted": True}, actor)
