"""Makes a whole clinic's forecasts due again."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from diary.models import Clinic
from diary.work import jobs

TICK = timedelta(microseconds=1)


def after_withdrawal(clinic: Clinic, deleted_versions: int) -> None:
    """The baseline serves in place of a deleted version."""
    if deleted_versions:
        rescore_all(clinic)
    jobs.request_all(clinic)


@transaction.atomic
def rescore_all(clinic: Clinic) -> None:
    """Those who are already waiting keep their turn, but any scoring under way is void."""
    now = timezone.now()
    lock_patients(clinic)
    clinic.patients.filter(rescore_at__lte=now).update(rescore_at=F("rescore_at") - TICK)
    clinic.patients.filter(rescore_at__gt=now).update(rescore_at=now)


def lock_patients(clinic: Clinic) -> None:
    """In the worker's order, or the two could deadlock."""
    list(clinic.patients.select_for_update(no_key=True).order_by("pk").values_list("pk"))
