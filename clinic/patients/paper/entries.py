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
    edits: dict[writes.Name, Row] = {}
    spare: list[writes.Name] = []  # Doses that an earlier copy of the sheet may have had.
    for day, row in rows.items():
        if answers := {name: value for name, value in row.items() if name != "drugs"}:
            edits[CheckIn, str(day)] = {"date": day, **answers}
        if "drugs" in row:
            keys, noon = dose_keys(patient, day), patient.local(day, time(12))
            for key, drug in zip(keys, row["drugs"], strict=False):
                edits[Dose, key] = {"at": noon, "time_known": False, "drug": drug}
            spare += [(Dose, key) for key in keys[len(row["drugs"]) :]]
    locked = writes.Locked(patient, [*edits, *spare])
    edits |= {name: {"deleted": True} for name in spare if locked.is_live(name)}
    locked.write(edits, actor=actor)
