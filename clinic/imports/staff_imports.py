"""Imports the part of a whole record that staff wrote."""

from collections.abc import Mapping
from typing import Any

from clinic.exports import staff_rows
from clinic.exports.serializers import SERIALIZERS
from clinic.treatments import injections
from diary.imports.contents import Draft
from diary.models import Patient
from diary.record import writes


class StaffRows:
    """A `diary.imports.storing.Clinical`."""

    serializers: Mapping[str, Any] = SERIALIZERS

    def new_rows(self, patient: Patient | None, drafts: list[Draft]) -> list[Draft]:
        stored = {
            kind: staff_rows.rows(patient, kind) if patient else []
            for kind in {"injection", *(d.kind for d in drafts)}
        }
        known = {_identity(kind, row) for kind, rows in stored.items() for row in rows}
        new = {_identity(draft.kind, draft.data): draft for draft in drafts}
        # Cycles are numbered and judged in order, so two histories of them cannot be mixed.
        closed = ("injection", "baseline") if stored["injection"] else ()
        return [
            draft for key, draft in new.items() if key not in known and draft.kind not in closed
        ]

    def add(self, patient: Patient, drafts: list[Draft], import_id: int) -> None:
        for kind, _, data in drafts:
            model: Any = SERIALIZERS[kind].Meta.model
            own_key = {"key": f"{patient.pk}/{data['key']}"} if "key" in data else {}
            model.objects.create(
                **staff_rows.owner(patient, model), **data | own_key, import_id=import_id
            )

    def settle(self, patient: Patient, actor: Any) -> None:
        injections.align_baselines(patient, actor)
        writes.mark_changed(patient)


STAFF_ROWS = StaffRows()


def _identity(kind: str, row: Mapping[str, Any]) -> tuple[Any, ...]:
    return kind, *(row.get(name, "") for name in SERIALIZERS[kind].identity)
