"""Runs each clinic's recurring jobs when they are due, and backs off when they fail."""

import logging
from collections.abc import Callable
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from diary.models import Clinic, Job
from diary.services import leases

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
            with leases.renewing(job):
                run(job, work)
        except Exception as error:
            logger.exception("The %s job of clinic %s failed.", job.kind, job.clinic.slug)
            _reschedule(job, min(FIRST_RETRY * 2 ** min(job.failures, 12), INTERVAL))
            Job.objects.filter(pk=job.pk).update(
                failures=F("failures") + 1, error=f"{type(error).__name__}: {error}"
            )
        leases.release(job)


def run(job: Job, work: Callable[[Job], object]) -> str:
    """`work` returns what happened, which stands as the job's last progress."""
    report(job, "")
    outcome = str(work(job))
    _reschedule(job, INTERVAL)
    Job.objects.filter(pk=job.pk).update(failures=0, error="", progress=outcome)
    return outcome


def _reschedule(job: Job, delay: timedelta) -> None:
    # A request that came in meanwhile has moved `due_at`, and stands.
    Job.objects.filter(pk=job.pk, due_at=job.due_at).update(due_at=timezone.now() + delay)
