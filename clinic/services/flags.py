"""Puts red flags on the worklist and tells staff. No model is consulted, so none can lower one."""

import logging
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.urls import reverse
from django.utils import timezone

from clinic import words
from clinic.models import Alert
from diary.models import Clinic, RedFlag
from diary.rules import months
from diary.rules.red_flags import EMERGENCY_SIGNS
from diary.rules.worklist import Reason

RETRY = timedelta(minutes=1)
HISTORY = {"state": Alert.State.RESOLVED, "note": "From before the record was imported."}

logger = logging.getLogger(__name__)


def raise_new() -> None:
    """Pages call this too, so that a red flag does not wait for the worker."""
    alerts = [
        Alert(
            patient_id=flag.patient_id,
            flag=flag,
            reason=Reason.RED_FLAG,
            subject=flag.key,
            detail=f"{EMERGENCY_SIGNS[flag.sign]}, at {flag.at:%H:%M} on {words.day(flag.date)}",
            raised_on=flag.date,
            **(HISTORY if _is_history(flag) else {"email_due_at": timezone.now()}),
        )
        for flag in RedFlag.objects.filter(alert=None)
    ]
    Alert.objects.bulk_create(alerts, ignore_conflicts=True)


def _is_history(flag: RedFlag) -> bool:
    return bool(flag.import_id) and flag.date < timezone.now().date() - timedelta(months.MONTH)


def email_staff() -> None:
    """Retries until the mail server takes the message: here a repeat is better than a loss."""
    raise_new()
    now = timezone.now()
    due = Alert.objects.filter(email_due_at__lte=now)
    for clinic in Clinic.objects.filter(pk__in=due.values("patient__clinic")):
        ids = list(due.filter(patient__clinic=clinic).values_list("pk", flat=True))
        if due.filter(pk__in=ids).update(email_due_at=now + RETRY):
            try:
                _send(clinic)
            except OSError as error:
                logger.error("A red-flag e-mail was not sent: %s", type(error).__name__)
            else:
                Alert.objects.filter(pk__in=ids).update(email_due_at=None)


def _send(clinic: Clinic) -> None:
    link = settings.PUBLIC_URL + reverse("clinic:worklist", args=[clinic.slug])
    subject = "Cephalog: a patient needs urgent attention"
    text = f"A patient reported a warning sign, and was told to get emergency help.\n\n{link}\n"
    staff = clinic.memberships.filter(user__is_active=True).values_list("user__email", flat=True)
    # One message, so that an address which the server refuses does not stop the others.
    send_mail(subject, text, None, list(staff))
