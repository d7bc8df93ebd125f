"""The queue of due work. A worker claims a task by lease, then finishes it or fails it.

A lease lapses if its worker dies, and another worker takes the task.

Lock order: a patient's tasks are waited for only while holding that patient's lock. Claiming and
renewing hold no patient's lock, so they skip locked rows and never wait.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from django.db import Error, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from diary.models import Import, Job, Patient, Task
from diary.models.operations import TaskQuerySet

LEASE = timedelta(seconds=30)
MOST_ATTEMPTS = 3  # At a training or an import. Work on a patient is never given up.
RELEASED = {"holder": None, "leased_until": None}


def schedule(
    *kinds: Task.Kind,
    at: datetime | None = None,
    priority: Task.Priority = Task.Priority.ROUTINE,
    **subject: Patient | Job | Import,
) -> None:
    """Makes work due for one `patient`, `job` or `source`, and voids any that is under way.

    It takes one query if the tasks exist. The caller holds a patient's or an import's lock.
    """
    due = {"due_at": at or timezone.now(), "priority": priority}
    if Task.objects.filter(kind__in=kinds, **subject).restart(**due) < len(kinds):
        new = [Task(kind=kind, **subject, **due) for kind in kinds]
        Task.objects.bulk_create(new, ignore_conflicts=True)


def claim(tasks: TaskQuerySet, *, at_most: int = 1) -> list[Task]:
    """Leases some of these tasks that are due, and counts an attempt at each.

    Half come from the newest fresh ones, since a large import makes many patients fresh at once.
    Only one has been tried before, and it comes last, since it may be what killed a worker.
    """
    if not tasks.claimable().exists():  # A transaction would take SQLite's write lock.
        return []
    with transaction.atomic():
        free = tasks.claimable().select_for_update(skip_locked=True, of=["self"])
        found = list(free.filter(priority=Task.Priority.FRESH).order_by("-due_at")[: at_most // 2])
        oldest = free.exclude(pk__in=_ids(found)).order_by("priority", "due_at")
        found += oldest[: at_most - len(found)]
        retries = [task for task in found if task.attempts]
        claimed = [task for task in found if not task.attempts] + retries[:1]
        _lease(claimed, attempts=F("attempts") + 1)
    for task in claimed:
        task.attempts += 1
    return claimed


def take_over(task: Task) -> None:
    """Leases a task for a command, even if it is not due or a worker holds it."""
    _lease([task])


@contextmanager
def renewing(tasks: Sequence[Task]) -> Iterator[None]:
    """Keeps the leases of one claim from lapsing, however long the work takes."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 6):
            with suppress(Error):  # The database may be back before the lease lapses.
                update_unlocked(_held(tasks), leased_until=timezone.now() + LEASE)
            connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@transaction.atomic(savepoint=False)
def finish(
    tasks: Sequence[Task], *, next_due: Callable[[Task], datetime | None] = lambda task: None
) -> list[Task]:
    """Ends the leases, and moves each task on to `next_due`, or deletes it if that is None.

    Returns the tasks that were not voided meanwhile. Store only their results, and in the same
    transaction, which holds their patients' locks. A voided task stays due.
    """
    current = _lock_current(tasks)
    by_time = defaultdict(list)
    for task in current:
        by_time[next_due(task)].append(task)
    for due_at, group in by_time.items():
        if due_at:
            _held(group).update(
                due_at=due_at, priority=Task.Priority.ROUTINE, attempts=0, **RELEASED
            )
        else:
            _held(group).delete()
    if len(current) < len(tasks):
        _held(tasks).update(attempts=0, **RELEASED)
    return current


@transaction.atomic
def fail(tasks: Sequence[Task], *, retry_in: timedelta) -> None:
    """Ends the leases, and puts the tasks off. One that was scheduled again meanwhile stays due."""
    _held(_lock_current(tasks)).update(due_at=timezone.now() + retry_in)
    _held(tasks).update(**RELEASED)


def lock_patients(patients: QuerySet[Patient]) -> list[int]:
    """Locks patients in order of id, as everyone must who locks several. Returns their ids."""
    return list(patients.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))


@transaction.atomic
def update_unlocked(rows: QuerySet[Any], **values: object) -> int:
    """Updates the rows that nobody has locked, so it cannot deadlock. Returns how many."""
    unlocked = rows.select_for_update(skip_locked=True, of=["self"])
    return int(rows.model.objects.filter(pk__in=unlocked).update(**values))


def _lease(tasks: Sequence[Task], **also: object) -> None:
    holder, until = uuid4(), timezone.now() + LEASE
    Task.objects.filter(pk__in=_ids(tasks)).update(holder=holder, leased_until=until, **also)
    for task in tasks:
        task.holder = holder


def _held(tasks: Sequence[Task]) -> TaskQuerySet:
    """Those of these tasks whose lease has not ended, or passed to another worker."""
    return Task.objects.filter(pk__in=_ids(tasks), holder__in={task.holder for task in tasks})


def _lock_current(tasks: Sequence[Task]) -> list[Task]:
    lock_patients(Patient.objects.filter(pk__in=[t.patient_id for t in tasks if t.patient_id]))
    generations = dict(_held(tasks).select_for_update().values_list("pk", "generation"))
    return [task for task in tasks if generations.get(task.pk) == task.generation]


def _ids(tasks: Sequence[Task]) -> list[int]:
    return [task.pk for task in tasks]
