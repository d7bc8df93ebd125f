"""Imports the part of a whole record that staff wrote. It is the `STAFF_ROWS_BACKEND`."""

from collections.abc import Mapping
from typing import Any

from clinic.exports.staff_rows import SERIALIZERS, owner, rows_of
from clinic.treatments import injections
from diary.imports.staff_rows import StaffRow
from diary.models import Import, Patient
from diary.record import writes


def find_new(patient: Patient | None, rows: list[StaffRow]) -> list[StaffRow]:
    """Returns the rows that the patient's record lacks, without repeats."""
    stored = {
        kind: rows_of([patient], kind)[patient.pk] if patient else []
        for kind in {"injection", *(row.kind for row in rows)}
    }
    known = {_identity(kind, data) for kind in stored for data in stored[kind]}
    unique = {_identity(row.kind, row.data): row for row in rows}
    # Cycles are numbered and judged in order, so two histories of them cannot be mixed.
    closed = ("injection", "baseline") if stored["injection"] else ()
    return [row for key, row in unique.items() if key not in known and row.kind not in closed]


def add(source: Import, patient: Patient, rows: list[StaffRow]) -> None:
    """Stores the rows, and gives each course of injections its baseline. The patient is locked."""
    for kind, data in rows:
        model: Any = SERIALIZERS[kind].Meta.model
        own_key = {"key": f"{patient.pk}/{data['key']}"} if "key" in data else {}
        model.objects.create(**owner(patient, model), **data | own_key, import_id=source.pk)
    injections.align_baselines(patient, source.actor)
    writes.mark_changed(patient)


def _identity(kind: str, data: Mapping[str, Any]) -> tuple[Any, ...]:
    return kind, *(data.get(name, "") for name in SERIALIZERS[kind].identity)
