"""Entries and days."""

from datetime import date
from typing import Any

from diary import sql
from diary.models import ENTRY_MODELS, Day, Entry, Patient
from diary.record.questionnaires import wording_note

Row = dict[str, Any]

DAY_FIELDS = tuple(name for name in sql.columns(Day) if name != "patient_id")


def days(patient: Patient, first: date = date.min, last: date = date.max) -> list[Row]:
    where = "patient_id = %s AND date BETWEEN %s AND %s ORDER BY date"
    return sql.dicts(Day, DAY_FIELDS, where, patient.pk, first, last)


def entries(
    patient: Patient, model: type[Entry], first: date = date.min, last: date = date.max
) -> list[Row]:
    return _entries(patient, model, f"{model.live} AND date BETWEEN %s AND %s", first, last)


def as_row(entry: Entry) -> Row:
    return _shown({name: getattr(entry, name) for name in ("key", *entry.shown_fields())})


def changed_since(patient: Patient, revision: int) -> list[Row]:
    """Every entry written after `revision`, deleted ones included."""
    if revision == patient.revision:
        return []
    return [
        {"kind": kind, "data": row, **origin(row.pop("import_id"))}
        for kind, model in ENTRY_MODELS.items()
        for row in _entries(patient, model, "revision > %s", revision, extra=("import_id",))
    ]


def origin(import_id: int | None) -> Row:
    """Marks an imported entry, so that a device never sends it back as the patient's own."""
    return {"imported": import_id} if import_id else {}


def _entries(
    patient: Patient, model: type[Entry], where: str, *values: Any, extra: sql.Names = ()
) -> list[Row]:
    where = f"patient_id = %s AND {where} ORDER BY date, id"
    names = ("key", *model.shown_fields(), *extra)
    return list(map(_shown, sql.dicts(model, names, where, patient.pk, *values)))


def _shown(row: Row) -> Row:
    row["id"] = row.pop("key")
    if "wording" in row:
        row["wording_note"] = wording_note(row["instrument"], row["wording"])
    return row
