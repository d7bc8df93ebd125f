"""Brings back work that was put off while the server's clock ran ahead.

A due time that is further off than any rule would have put it can only come from a wrong clock.
"""

import logging
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from clinic.models import Alert, ModelVersion
from diary.models import Notification, Session, Task
from diary.phone import reminders
from diary.record import writes
from diary.work import jobs, queue

SLACK = timedelta(minutes=10)  # More than any lease or retry, or the drift between two servers.
LATEST_LOCAL_DATE = timedelta(1)  # Ahead of UTC's.

logger = logging.getLogger(__name__)


def recover() -> None:
    """The worker's sweep."""
    tasks = Task.objects.all()
    _pull_back_unless_midnight(tasks.filter(kind__in=[Task.Kind.SCORE, Task.Kind.REVIEW]))
    _pull_back(tasks.filter(kind__in=[Task.Kind.RECOUNT, Task.Kind.IMPORT]), "due_at")
    _pull_back(tasks.filter(kind=Task.Kind.TRAIN), "due_at", beyond=jobs.INTERVAL)
    _pull_back(tasks, "leased_until")
    for column in ("due_at", "created_at"):
        _pull_back(Notification.objects.all(), column)
    _reschedule_reminders()
    _recover_alerts()
    _pull_back(ModelVersion.objects.all(), "trained_at")
    # A staff session from then would outlast its shift and its idle time-out.
    later = Session.objects.filter(used_at__gt=timezone.now() + SLACK, user__patient=None)
    if later.exists():
        later.delete()


def _recover_alerts() -> None:
    alerts = Alert.objects.all()
    # When a repeat is rightly due depends on the clinic, so the message before it is the sign.
    told_later = alerts.filter(notified_at__gt=timezone.now() + SLACK)
    _pull_back(alerts.filter(times_notified=0) | told_later, "notify_at")
    for column in ("notified_at", "raised_at"):
        _pull_back(alerts, column)

    today = timezone.now().date()
    handled_later = alerts.filter(handled_on__gt=today + LATEST_LOCAL_DATE)
    if handled_later.exists():  # Or no episode could begin after the handling.
        handled_later.exclude(snoozed_until=None).update(snoozed_until=today)
        handled_later.update(handled_on=today)


def _pull_back(rows: QuerySet[Any], column: str, *, beyond: timedelta = timedelta(0)) -> None:
    """Sets `column` to now, where it is further ahead than it can rightly be."""
    now = timezone.now()
    wrong = rows.filter(**{f"{column}__gt": now + beyond + SLACK})
    if wrong.exists():  # An update would take SQLite's write lock, even to change nothing.
        count = queue.update_unlocked(wrong, **{column: now})
        logger.warning("The clock has gone back: %s was reset in %s rows.", column, count)


def _pull_back_unless_midnight(tasks: QuerySet[Task]) -> None:
    ahead = tasks.filter(due_at__gt=timezone.now() + SLACK)
    for name, due_at in ahead.values_list("patient__timezone", "due_at").distinct():
        zone = ZoneInfo(name)
        tomorrow = timezone.now().astimezone(zone).date() + timedelta(1)
        if due_at.timestamp() != datetime.combine(tomorrow, time.min, zone).timestamp():
            _pull_back(tasks.filter(patient__timezone=name, due_at=due_at), "due_at")


def _reschedule_reminders() -> None:
    late = timezone.now() + timedelta(1) + SLACK
    ahead = Task.objects.filter(kind=Task.Kind.REMIND, due_at__gt=late)
    for task in ahead.select_related("patient"):
        patient = task.patient
        assert patient
        if patient.reminded_on and patient.reminded_on > patient.today() + timedelta(1):
            patient.reminded_on = None
        if reminders.next_time(patient) != task.due_at:
            with transaction.atomic():
                writes.lock(patient)
                if ahead.filter(pk=task.pk, generation=task.generation).exists():
                    patient.save(update_fields=["reminded_on"])
                    reminders.reschedule(patient)
