"""Helps to read many patients' rows with few queries, and in bounded memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from django.db.models import QuerySet

from diary.models import Patient

Row = TypeVar("Row", bound=Any)  # A model instance or a named tuple, with a `patient_id`.

SIZE = 25  # Patients whose whole diaries are held at once.


def in_batches(patients: QuerySet[Patient]) -> Iterator[list[Patient]]:
    """Yields patients in order of id. No cursor stays open, so a slow download blocks nothing."""
    ordered, last = patients.order_by("pk"), 0
    while batch := list(ordered.filter(pk__gt=last)[:SIZE]):
        yield batch
        if len(batch) < SIZE:
            return
        last = batch[-1].pk


def by_patient(rows: Iterable[Row]) -> defaultdict[int, list[Row]]:
    """Groups rows by their patient's id, keeping their order."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.patient_id].append(row)
    return grouped
