"""Runs each clinic's recurring jobs when they are due, backs off when they fail, and gives up."""

import logging
from collections.abc import Callable
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from diary.imports.reading.text import storable
from diary.models import Clinic, Job
from diary.work import leases

INTERVAL = timedelta(days=1)
FIRST_RETRY = timedelta(minutes=1)

logger = logging.getLogger(__name__)


def request(clinic: Clinic, kind: str) -> None:
    Job.objects.update_or_create(clinic=clinic, kind=kind, defaults={"due_at": timezone.now()})


def request_all(clinic: Clinic) -> None:
    for kind in Job.Kind:
        request(clinic, kind)


def report(job: Job, progress: str) -> None:
    Job.objects.filter(pk=job.pk).update(progress=progress)


def run_due(work: Callable[[Job], object]) -> None:
    jobs = Job.objects.select_related("clinic").order_by("due_at", "pk")
    while job := leases.claim(jobs.filter(due_at__lte=timezone.now())):
        try:
            if not leases.begin_attempt(job):
                raise ChildProcessError("The worker stopped during the last attempt.")
            with leases.renewing(job):
                run(job, work)
        except Exception as error:
            logger.exception("The %s job of clinic %s failed.", job.kind, job.clinic.slug)
            _record_failure(job, error)
        leases.release(job)


def run(job: Job, work: Callable[[Job], object]) -> str:
    """`work` returns what happened, which stands as the job's last progress."""
    report(job, "")
    outcome = str(work(job))
    _reschedule(job, INTERVAL)
    Job.objects.filter(pk=job.pk).update(attempts=0, failures=0, error="", progress=outcome)
    return outcome


def _record_failure(job: Job, error: Exception) -> None:
    """After the last attempt, the job waits for its next daily run, or for a request."""
    gives_up = job.attempts >= leases.MOST_ATTEMPTS
    is_plain = isinstance(error, ChildProcessError | MemoryError) and str(error)
    _reschedule(job, INTERVAL if gives_up else FIRST_RETRY * 2 ** max(job.attempts - 1, 0))
    Job.objects.filter(pk=job.pk).update(
        attempts=0 if gives_up else job.attempts,
        failures=F("failures") + 1,
        error=storable(str(error) if is_plain else f"{type(error).__name__}: {error}"),
    )


def _reschedule(job: Job, delay: timedelta) -> None:
    # A request that came in meanwhile has moved `due_at`, and stands.
    Job.objects.filter(pk=job.pk, due_at=job.due_at).update(due_at=timezone.now() + delay)
