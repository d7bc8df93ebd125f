"""Works through the patients who are due, many at a time. `column` holds the time they fall due."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from diary.models import Clinic, Patient

SIZE = 100  # Small enough that a fresh entry never waits long.
RETRY = timedelta(minutes=1)
RETRY_GAP = timedelta(seconds=2)  # Longer than the pause between sweeps.

logger = logging.getLogger(__name__)


def due(patients: QuerySet[Patient], column: str) -> Iterator[list[Patient]]:
    """Each batch is of one clinic. It ends when nobody is due.

    A whole clinic falls due at one moment: midnight, or a new model. Fresh entries come before or
    after that moment, so each round takes from both ends of the queue.
    """
    while True:
        queue = patients.filter(**{f"{column}__lte": timezone.now()})
        found = list(queue.order_by(f"-{column}")[: SIZE // 2])
        if not found:
            return
        if len(found) == SIZE // 2:
            found += queue.order_by(column).exclude(pk__in=_ids(found))[: SIZE // 2]
        clinics = Clinic.objects.in_bulk({patient.clinic_id for patient in found})
        by_clinic = defaultdict(list)
        for patient in found:
            patient.clinic = clinics.get(patient.clinic_id) or patient.clinic
            by_clinic[patient.clinic_id].append(patient)
        yield from by_clinic.values()


def sweep(patients: QuerySet[Patient], column: str, work: Callable[[list[Patient]], None]) -> None:
    """A batch that fails comes back one patient at a time, so that one cannot hold up the rest."""
    for batch in due(patients, column):
        try:
            work(batch)
        except Exception:
            logger.exception("The work due by %s failed for patients %s.", column, _ids(batch))
            for turn, patient in enumerate(batch):
                _rows([patient]).update(**{column: timezone.now() + RETRY + turn * RETRY_GAP})


def finish(
    patients: Sequence[Patient], column: str, today: Mapping[int, date], **also: Any
) -> set[int]:
    """Makes them next due at their midnight, and returns their ids. Call it in a transaction.

    It leaves out those who changed since they were read: they are still due, and their results old.
    """
    locked = _rows(patients).select_for_update(no_key=True).order_by("pk")
    due_at = dict(locked.values_list("pk", column))
    current = [p for p in patients if due_at.get(p.pk) == getattr(p, column)]
    by_midnight = defaultdict(list)
    for patient in current:
        by_midnight[patient.local(today[patient.pk] + timedelta(1))].append(patient)
    for midnight, group in by_midnight.items():
        _rows(group).update(**{column: midnight}, **also)
    return set(_ids(current))


def _rows(patients: Sequence[Patient]) -> QuerySet[Patient]:
    return Patient.objects.filter(pk__in=_ids(patients))


def _ids(patients: Sequence[Patient]) -> list[int]:
    return [patient.pk for patient in patients]
