"""Reads the rows of a whole record that staff wrote."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Model

from clinic.exports.serializers import SERIALIZERS
from clinic.models import Case, PastCycle
from diary.models import Patient
from diary.record.reads import Row


def owner(patient: Patient, model: type[Model]) -> dict[str, object]:
    """The fields that tie a row of this model to the patient."""
    if model is PastCycle:
        return {"clinic": patient.clinic, "reference": patient.reference}
    return {"patient": patient} | ({"clinic": patient.clinic} if model is Case else {})


def rows(patient: Patient, kind: str) -> list[Row]:
    """What staff wrote about a patient, in a form that means the same in any clinic."""
    return rows_of([patient], kind)[patient.pk]


def rows_of(patients: Sequence[Patient], kind: str) -> dict[int, list[Row]]:
    """The `rows` of several patients of one clinic, by id, in one query."""
    options: Any = SERIALIZERS[kind].Meta
    stored = options.model.objects.order_by(options.fields[0], "pk")
    ids: dict[str | int, int]
    if options.model is PastCycle:
        column, ids = "reference", {patient.reference: patient.pk for patient in patients}
        stored = stored.filter(clinic=patients[0].clinic_id)
    else:
        column, ids = "patient_id", {patient.pk: patient.pk for patient in patients}
    found: dict[int, list[Row]] = {patient.pk: [] for patient in patients}
    for row in stored.filter(**{f"{column}__in": ids}).values(*options.fields, column):
        pk = ids[row.pop(column)]
        if options.model is Case:
            row["key"] = row["key"].removeprefix(f"{pk}/")
        found[pk].append(row)
    return found
