from django.conf import settings
from django.db import models

from diary.models import Importable, Patient, RedFlag
from diary.rules.worklist import Reason

REASONS = {
    Reason.RED_FLAG: "Red flag",
    Reason.LONG_ATTACK: "Attack over 72 hours",
    Reason.OVERUSE: "Medication overuse",
    Reason.WORSENING: "Worsening",
    Reason.HIT6_RISE: "HIT-6 rise",
    Reason.OUTLOOK: "Poor outlook",
    Reason.SILENT: "Silent diary",
    Reason.INJECTION_DUE: "Injection due",
    Reason.AUTHORISATION: "Authorisation expiring",
    Reason.INTAKE: "Intake to review",
}


class Alert(models.Model):
    """A reason to act, and what staff did. It outlives the reason, so that it does not return."""

    class State(models.TextChoices):
        OPEN = "open", "To do"
        ACKNOWLEDGED = "acknowledged"
        SNOOZED = "snoozed"
        RESOLVED = "resolved"

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="alerts", db_index=False)
    reason = models.SmallIntegerField(choices={int(key): name for key, name in REASONS.items()})
    subject = models.CharField(max_length=40, blank=True)
    detail = models.TextField()
    size = models.SmallIntegerField(default=0)
    holds = models.BooleanField(default=True)
    raised_on = models.DateField()

    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    handled_on = models.DateField(null=True)
    handled_size = models.SmallIntegerField(default=0)
    handled_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    snoozed_until = models.DateField(null=True)
    note = models.TextField(blank=True)

    flag = models.OneToOneField(RedFlag, models.CASCADE, null=True, related_name="alert")
    email_due_at = models.DateTimeField(null=True, db_index=True)  # None once staff are told.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["patient", "reason", "subject"], name="one_alert")
        ]
        indexes = [
            models.Index(
                fields=["state", "reason", "raised_on", "patient"],
                condition=models.Q(holds=True),
                name="alert_by_urgency",
            )
        ]


class Note(Importable):
    patient = models.ForeignKey(Patient, models.CASCADE, related_name="notes")
    author = models.CharField(max_length=254)  # A name, so that it can travel with the record.
    date = models.DateField()
    about = models.CharField(max_length=60, blank=True)  # For a note left on the worklist.
    text = models.TextField(blank=True)


class Snapshot(models.Model):
    """A patient's headline figures, kept by the worker so that lists need not read diaries."""

    patient = models.OneToOneField(Patient, models.CASCADE, primary_key=True)
    headache = models.JSONField()  # The measure for the last 28 days.
    headache_days = models.FloatField(null=True)  # The same, to sort by.
    logged_days = models.SmallIntegerField()
    last_logged_on = models.DateField(null=True)
    weekly = models.JSONField()  # Headache days in each of 12 weeks, or null.
    hit6 = models.SmallIntegerField(null=True)
    hit6_wording = models.CharField(max_length=40, blank=True)
    on_toxin = models.BooleanField()
    outcomes = models.JSONField()  # [treatment, response level or null], for each that is finished.

    class Meta:
        indexes = [
            models.Index(fields=[order, "patient"], name=f"by_{order.lstrip('-')}")
            for order in ("-headache_days", "-hit6", "last_logged_on")
        ]
