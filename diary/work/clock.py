"""Brings back work that was put off while the server's clock ran ahead.

A due time that is further off than any rule would have put it can only come from a wrong clock.
"""

import logging
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.utils import timezone

from diary.imports import uploads
from diary.models import Import, Job, Notification, Patient, Session
from diary.phone import reminders
from diary.work import jobs

SLACK = timedelta(minutes=10)  # More than any lease or retry, or the drift between two servers.

logger = logging.getLogger(__name__)


def recover() -> None:
    for column in ("rescore_at", "review_at"):
        _pull_back_unless_midnight(column)
    pull_back(Patient.objects.all(), "recount_at")
    pull_back(Job.objects.all(), "due_at", beyond=jobs.INTERVAL)
    pull_back(Job.objects.all(), "leased_until")
    pull_back(Import.objects.all(), "leased_until", beyond=uploads.HELD_FOR)
    for column in ("due_at", "created_at"):
        pull_back(Notification.objects.all(), column)
    _reschedule_reminders()
    # A staff session from then would outlast its shift and its idle time-out.
    later = Session.objects.filter(used_at__gt=timezone.now() + SLACK, user__patient=None)
    if later.exists():
        later.delete()


def pull_back(rows: QuerySet[Any], column: str, *, beyond: timedelta = timedelta(0)) -> None:
    """Sets `column` to now, where it is further ahead than it can rightly be."""
    now = timezone.now()
    wrong = rows.filter(**{f"{column}__gt": now + beyond + SLACK})
    if wrong.exists():  # An update would take SQLite's write lock, even to change nothing.
        count = wrong.update(**{column: now})
        logger.warning("The clock has gone back: %s was reset in %s rows.", column, count)


def _pull_back_unless_midnight(column: str) -> None:
    now = timezone.now()
    ahead = Patient.objects.filter(**{f"{column}__gt": now + SLACK})
    for name, due_at in ahead.values_list("timezone", column).distinct():
        zone = ZoneInfo(name)
        tomorrow = timezone.now().astimezone(zone).date() + timedelta(1)
        if due_at.timestamp() != datetime.combine(tomorrow, time.min, zone).timestamp():
            pull_back(Patient.objects.filter(timezone=name, **{column: due_at}), column)


def _reschedule_reminders() -> None:
    for patient in Patient.objects.filter(remind_at__gt=timezone.now() + timedelta(1) + SLACK):
        if patient.reminded_on and patient.reminded_on > patient.today() + timedelta(1):
            patient.reminded_on = None
        if (remind_at := reminders.next_time(patient)) != patient.remind_at:
            unchanged = Patient.objects.filter(pk=patient.pk, remind_at=patient.remind_at)
            unchanged.update(remind_at=remind_at, reminded_on=patient.reminded_on)
