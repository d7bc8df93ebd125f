"""Fills a cluster's database with simulated people. `manage.py shell` runs it."""

import json
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from deploy.demo import simulated
from diary.accounts import clinics
from diary.accounts.devices import issue_token
from diary.models import Clinic, Patient, Task, User
from tests.diary.record.helpers import log_days


@transaction.atomic
def seed(phones):
    """Prints each phone's patient and token. No work is due until a test makes it so."""
    kind = Clinic.Kind.SIMULATED
    simulated.populate(clinics.create_clinic("trains", "Trains", kind=kind), patients=22, days=40)
    crowd = clinics.create_clinic("crowd", "Crowd", kind=kind)
    for number in range(400):
        log_days(clinics.add_patient(crowd, str(number)), "ynn")

    clinic, tokens = clinics.create_clinic("phones", "Phones", kind=kind, shows_forecast=True), {}
    clinic.memberships.create(user=User.objects.create(email="nurse@example.org"), role="nurse")
    for number in range(phones):
        user = User.objects.create(email=f"phone{number}@example.org")
        patient = clinics.add_patient(clinic, str(number), user=user, reminds_by_email=True)
        tokens[patient.pk] = issue_token(user)[0]

    # Anything later would be taken for a wrong clock's work, and brought back.
    Task.objects.filter(kind="train").update(due_at=timezone.now() + timedelta(days=1))
    zone = f"Etc/GMT{timezone.now().hour - 12:+}"  # It is about noon there.
    patient.timezone = zone
    midnight = patient.local(patient.today() + timedelta(1))
    Patient.objects.update(timezone=zone)
    Task.objects.exclude(patient=None).update(due_at=midnight, priority=Task.Priority.ROUTINE)
    print(json.dumps(tokens))
