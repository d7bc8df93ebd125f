"""One reminder a day, only if the day is unlogged, and with no health detail in it."""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from diary.models import Patient
from diary.rules.reminders import next_reminder
from diary.services import clinics, mail, push

TOO_LATE = timedelta(hours=2)  # After an outage, nobody is woken for a stale reminder.


@transaction.atomic
def change_preferences(patient: Patient, actor: Any, **preferences: Any) -> None:
    """For a new reminder time or time zone, among others: both move the next reminder."""
    clinics.change_patient(patient, actor, **preferences)
    if preferences.keys() & {"reminder_time", "timezone"}:
        Patient.objects.filter(pk=patient.pk).update(remind_at=_next(patient))


def send_due() -> None:
    now = timezone.now()
    for patient in Patient.objects.filter(remind_at__lte=now).select_related("user"):
        due = patient.remind_at or now
        patient.reminded_on = day = due.astimezone(ZoneInfo(patient.timezone)).date()
        # Claimed before it is sent: a reminder may be missed, but is never repeated.
        claimed = Patient.objects.filter(pk=patient.pk, remind_at=due).update(
            remind_at=_next(patient), reminded_on=day
        )
        logged = patient.days.filter(date=day, headache__isnull=False)
        if claimed and not patient.discharged_on and now - due < TOO_LATE and not logged.exists():
            with translation.override(patient.language or settings.LANGUAGE_CODE):
                _send(patient)


def _next(patient: Patient) -> datetime | None:
    if patient.reminder_time is None:
        return None
    zone = ZoneInfo(patient.timezone)
    return next_reminder(timezone.now(), patient.reminder_time, zone, patient.reminded_on)


def _send(patient: Patient) -> None:
    title, text = _("Your daily reminder"), _("Today’s entry takes one tap.")
    push.send(patient, title, text, TOO_LATE)
    if patient.reminds_by_email and patient.user:
        link = settings.PUBLIC_URL + reverse("diary:app")
        stop = _("To stop these, open Settings there.")
        with mail.best_effort("reminder"):
            send_mail(title, f"{text}\n\n{link}\n\n{stop}\n", None, [patient.user.email])
