"""Whole records as one table, with a `kind` for each row. `diary.imports.formats.record_file` reads it."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from clinic.exports import staff_rows
from clinic.exports.serializers import SERIALIZERS
from clinic.exports.tables import Table
from diary import sql
from diary.accounts.serializers import PatientSerializer
from diary.models import ENTRY_MODELS, Patient

DETAILS = PatientSerializer.Meta.fields
FIELDS = {
    kind: tuple(name for name in model.shown_fields() if name not in ("version", "deleted", "seen"))
    for kind, model in ENTRY_MODELS.items()
}
COLUMNS = list(
    dict.fromkeys(
        [
            *("patient", "kind", "date", "start", "end", "at", "headache", "intensity", "drug"),
            *(name for names in FIELDS.values() for name in names),
            *DETAILS,
            *(name for serializer in SERIALIZERS.values() for name in serializer.Meta.fields),
            "id",
        ]
    )
)


def table(patients: QuerySet[Patient], *, with_notes: bool = True) -> Table:
    rows = (row for patient in patients for row in _rows(patient, with_notes))
    return Table(COLUMNS, (list(map(row.get, COLUMNS)) for row in rows))


def _rows(patient: Patient, with_notes: bool) -> Iterator[dict[str, Any]]:
    def marked(kind: str, row: dict[str, Any]) -> dict[str, Any]:
        return row | {"patient": patient.reference, "kind": kind}

    yield marked("patient", {name: getattr(patient, name) for name in DETAILS})
    for kind, model in ENTRY_MODELS.items():
        where = f"patient_id = %s AND {model.live} ORDER BY date, key"
        for row in sql.dicts(model, ("key", *FIELDS[kind]), where, patient.pk):
            row["id"] = row.pop("key")
            yield marked(kind, row)
    for kind in SERIALIZERS:
        if kind != "note" or with_notes:
            yield from (marked(kind, row) for row in staff_rows.rows(patient, kind))
