"""One reminder a day, only if the day is unlogged, and with no health detail in it."""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from diary.accounts import clinics, training_sets
from diary.models import Patient
from diary.record import writes
from diary.rules.reminders import next_reminder
from diary.work import outbox
from diary.work.delivery import Message

TOO_LATE = timedelta(hours=2)  # After an outage, nobody is woken for a stale reminder.


@transaction.atomic
def change_preferences(patient: Patient, actor: Any, **preferences: Any) -> None:
    """For a new reminder time or time zone, among others: both move the next reminder."""
    if "allows_training" in preferences:
        training_sets.lock(patient.clinic)
    writes.lock(patient)
    clinics.change_patient(patient, actor, **preferences)
    if preferences.keys() & {"reminder_time", "timezone"}:
        Patient.objects.filter(pk=patient.pk).update(remind_at=next_time(patient))


def send_due() -> None:
    for patient in Patient.objects.filter(remind_at__lte=timezone.now()).select_related("user"):
        _remind(patient)


@transaction.atomic
def _remind(patient: Patient) -> None:
    due = patient.remind_at
    assert due is not None
    day = due.astimezone(ZoneInfo(patient.timezone)).date()
    time_left = due + TOO_LATE - timezone.now()
    is_in_time = time_left > timedelta(0)
    if is_in_time:
        patient.reminded_on = day
    claimed = Patient.objects.filter(pk=patient.pk, remind_at=due).update(
        remind_at=next_time(patient), reminded_on=patient.reminded_on
    )
    logged = patient.days.filter(date=day, headache__isnull=False)
    if claimed and is_in_time and patient.user and not (patient.discharged_on or logged.exists()):
        outbox.add(
            outbox.Kind.REMINDER,
            _message(patient),
            to=patient.user,
            address=patient.user.email if patient.reminds_by_email else "",
            by_push=True,
            lifetime=time_left,
        )


def next_time(patient: Patient) -> datetime | None:
    if patient.reminder_time is None:
        return None
    zone = ZoneInfo(patient.timezone)
    return next_reminder(timezone.now(), patient.reminder_time, zone, patient.reminded_on)


def _message(patient: Patient) -> Message:
    with translation.override(patient.language or settings.LANGUAGE_CODE):
        return Message(
            _("Your daily reminder"),
            _("Today’s entry takes one tap."),
            link=settings.PUBLIC_URL + reverse("diary:app"),
            footer=_("To stop these, open Settings there."),
        )
