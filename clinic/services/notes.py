"""What staff did about a patient."""

from datetime import timedelta
from typing import Any

from django.db import transaction

from clinic.models import Alert
from diary.models import Patient
from diary.services import audit


@transaction.atomic
def handle_alert(
    alert: Alert, state: str, actor: Any, note: str = "", snooze_days: int = 1
) -> None:
    """Acknowledges, snoozes, resolves or reopens an alert, and says so in the patient's notes."""
    patient, today = alert.patient, alert.patient.today()
    Alert.objects.filter(pk=alert.pk).update(
        state=state,
        handled_on=today,
        handled_size=alert.size,
        handled_by=actor,
        note=note,
        snoozed_until=today + timedelta(snooze_days) if state == Alert.State.SNOOZED else None,
    )
    action = "reopened" if state == Alert.State.OPEN else state
    add(patient, actor, note, about=f"{alert.get_reason_display()}: {action}")


@transaction.atomic
def add(patient: Patient, actor: Any, text: str, about: str = "") -> None:
    patient.notes.create(author=actor.label, date=patient.today(), text=text, about=about)
    audit.log("note.write", patient, actor, about=about)
