"""Reads entries and days as the API shows them."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from diary import bulk
from diary.models import ENTRY_MODELS, Day, Entry, Patient
from diary.models.entries import EntryQuerySet
from diary.record.questionnaires import wording_note
from diary.rules import changed_days, cursors
from diary.rules.changed_days import EVERY_DAY, Span

Row = dict[str, Any]  # An entry. Its fields depend on its kind.

DAY_FIELDS = tuple(field.name for field in Day._meta.fields if field.name not in ("id", "patient"))


def days(
    patient: Patient,
    first: date = date.min,
    last: date = date.max,
    *,
    fields: Sequence[str] = DAY_FIELDS,
) -> list[Any]:
    """The patient's logged days, oldest first."""
    rows = bulk.read(Day, fields, patient_ids=[patient.pk], first=first, last=last)
    return [dict(zip(fields, row, strict=False)) for row in rows]


def days_of(
    patient_ids: Sequence[int], *, fields: Sequence[str] = DAY_FIELDS, first: date = date.min
) -> dict[int, list[Any]]:
    """As `days`, for a batch of patients in one query. Each of them has a list, even if empty."""
    found: dict[int, list[Any]] = {pk: [] for pk in patient_ids}
    if patient_ids:
        columns = (*fields, "patient_id")
        for row in bulk.read(Day, columns, patient_ids=patient_ids, first=first):
            found[row[-1]].append(dict(zip(fields, row, strict=False)))
    return found


def changed_spans(patient: Patient, cursor: int) -> list[Span]:
    """The dates that a device must fetch again, if it last fetched at this revision."""
    if not cursor or cursors.must_resend(cursor, patient.revision, purged_revision=0):
        return [EVERY_DAY]
    return changed_days.since(patient.changed_days, cursor)


def entries(
    patient: Patient, model: type[Entry], first: date = date.min, last: date = date.max
) -> list[Row]:
    """The patient's live entries of one kind, oldest first."""
    return _rows(model.objects.live().filter(patient=patient, date__range=(first, last)))


def as_row(entry: Entry) -> Row:
    return _shown({name: getattr(entry, name) for name in ("key", *entry.shown_fields())})


def changed_since(patient: Patient, revision: int) -> list[Row]:
    """Every entry written after `revision`, deleted ones included."""
    if revision == patient.revision:
        return []
    return [
        {"kind": kind, "data": row, **origin(row.pop("import_id"))}
        for kind, model in ENTRY_MODELS.items()
        for row in _changed(patient, model, revision)
    ]


def _changed(patient: Patient, model: type[Entry], revision: int) -> list[Row]:
    if revision:
        return _rows(model.objects.filter(patient=patient, revision__gt=revision), "import_id")
    fields = ("key", *model.shown_fields(), "import_id")  # A new device takes the whole record.
    rows = bulk.read(model, fields, patient_ids=[patient.pk])
    return [_shown(dict(zip(fields, row, strict=True))) for row in rows]


def origin(import_id: int | None) -> dict[str, int]:
    """Marks an imported entry, so that a device never sends it back as the patient's own."""
    return {"imported": import_id} if import_id else {}


def _rows(found: EntryQuerySet, *more_fields: str) -> list[Row]:
    fields = ("key", *found.model.shown_fields(), *more_fields)
    return [_shown(row) for row in found.in_order().values(*fields)]


def _shown(row: Row) -> Row:
    row["id"] = row.pop("key")
    if "wording" in row:
        row["wording_note"] = wording_note(row["instrument"], row["wording"])
    return row
