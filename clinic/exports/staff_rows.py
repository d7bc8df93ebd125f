from typing import Any

from clinic.exports.serializers import SERIALIZERS
from clinic.models import Case, PastCycle
from diary.models import Patient


def owner(patient: Patient, model: Any) -> dict[str, Any]:
    if model is PastCycle:
        return {"clinic": patient.clinic, "reference": patient.reference}
    return {"patient": patient} | ({"clinic": patient.clinic} if model is Case else {})


def rows(patient: Patient, kind: str) -> list[dict[str, Any]]:
    """What staff wrote, in a form that means the same in any clinic."""
    options: Any = SERIALIZERS[kind].Meta
    stored = options.model.objects.filter(**owner(patient, options.model))
    found = list(stored.order_by(options.fields[0], "pk").values(*options.fields))
    for row in found if options.model is Case else ():
        row["key"] = row["key"].removeprefix(f"{patient.pk}/")
    return found
