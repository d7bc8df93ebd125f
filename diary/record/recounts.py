"""Rebuilds every diary's days after a change of migraine rule. It is too long for one request."""

from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from diary.models import Clinic, Patient
from diary.record import writes
from diary.rules.changed_days import EVERY_DAY
from diary.work import rescoring

RECOUNTS_A_SWEEP = 40


@transaction.atomic
def request(clinic: Clinic) -> None:
    rescoring.lock_patients(clinic)
    clinic.patients.update(recount_at=timezone.now())


def recount_due() -> None:
    """The worker's sweep. It takes a few diaries each time, so that SQLite's other writers get in."""
    recount(Patient.objects.all(), RECOUNTS_A_SWEEP)


def recount(patients: QuerySet[Patient], at_most: int | None = None) -> None:
    """Those whose days still follow an earlier migraine rule."""
    # Read afresh: `clinic.patients` would hand each patient its caller's copy of the clinic.
    for patient in Patient.objects.filter(pk__in=patients, recount_at__isnull=False)[:at_most]:
        with suppress(Patient.DoesNotExist), transaction.atomic():
            writes.lock(patient)  # Before the clinic's rule is read, which may be changing again.
            if (
                Patient.objects.filter(pk=patient.pk)
                .exclude(recount_at=None)
                .update(recount_at=None)
            ):
                writes.mark_changed(patient, rebuild=EVERY_DAY)
