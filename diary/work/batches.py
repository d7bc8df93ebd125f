"""Works through the patients whose tasks are due, many at a time."""

import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from diary.models import Patient, Task
from diary.models.operations import TaskQuerySet
from diary.work import queue

SIZE = 100  # Small enough that a fresh entry never waits long.
RETRY = timedelta(minutes=1)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Batch:
    """Claimed tasks of one clinic, and their patients."""

    tasks: list[Task]
    patients: list[Patient]

    def finish(self, today: dict[int, date]) -> set[int]:
        """Makes the patients next due at their midnight. See `queue.finish`.

        `today` gives the day that each was worked out for. Returns the ids of the unchanged ones.
        """
        midnights = {
            task: patient.local(today[patient.pk] + timedelta(1))
            for task, patient in zip(self.tasks, self.patients, strict=True)
        }
        current = queue.finish(self.tasks, next_due=midnights.get)
        return {task.patient_id for task in current if task.patient_id}


def run(tasks: TaskQuerySet, work: Callable[[Batch], None], *, raises: bool = False) -> bool:
    """Claims one round of these tasks, and does `work` on each clinic's. False if none was free.

    A batch that fails comes back one patient at a time, so that one cannot hold up the rest.
    """
    claimed = queue.claim(tasks, at_most=SIZE)
    if not claimed:
        return False
    with queue.renewing(claimed):
        for batch in _batches(claimed):
            try:
                work(batch)
            except Exception:
                queue.fail(batch.tasks, retry_in=RETRY)
                if raises:
                    raise
                _log_failure(batch.tasks)
    return True


def run_each(tasks: TaskQuerySet, work: Callable[[Task, Patient], None], *, at_most: int) -> bool:
    """Claims one round of these tasks, and does `work` on each alone. False if none was free.

    One that fails keeps its due time, and comes back when its lease lapses.
    """
    claimed = queue.claim(tasks, at_most=at_most)
    if not claimed:
        return False
    with queue.renewing(claimed):
        for task, patient in _with_patients(claimed):
            try:
                work(task, patient)
            except Exception:
                _log_failure([task])
    return True


def _batches(tasks: list[Task]) -> list[Batch]:
    batches: dict[tuple[int, bool], Batch] = defaultdict(lambda: Batch([], []))
    for task, patient in _with_patients(tasks):
        is_retry = task.attempts > 1
        batches[patient.clinic_id, is_retry].tasks.append(task)
        batches[patient.clinic_id, is_retry].patients.append(patient)
    return list(batches.values())


def _with_patients(tasks: list[Task]) -> list[tuple[Task, Patient]]:
    """Reads the patients after the claim, so that any change which it misses voids the task."""
    rows = Patient.objects.select_related("user").prefetch_related("clinic")
    patients = rows.in_bulk([task.patient_id for task in tasks])
    return [(task, patients[task.patient_id]) for task in tasks if task.patient_id in patients]


def _log_failure(tasks: list[Task]) -> None:
    patients = [task.patient_id for task in tasks]
    logger.exception("The %s task failed for patients %s.", tasks[0].kind, patients)
