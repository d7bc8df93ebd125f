"""What staff did about a patient."""

from typing import Any

from django.db import transaction

from diary.accounts import audit
from diary.accounts.audit_actions import Action
from diary.models import Patient


@transaction.atomic
def add(patient: Patient, actor: Any, text: str, about: str = "") -> None:
    patient.notes.create(author=actor.label, date=patient.today(), text=text, about=about)
    audit.log(Action.NOTE_WRITE, patient, actor, about=about)
