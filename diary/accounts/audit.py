"""Writes the audit trail. `audit_trail` reads it.

The details `earlier` and `history` hold what an edit replaced. A patient's health data belongs only
in events about that patient, since an erasure removes those. `clinic/patients/erasure.py` has the
one exception.
"""

from collections.abc import Iterable
from typing import Any

from diary.accounts.audit_actions import Action
from diary.models import AuditEvent, Clinic, Patient


def log(action: Action, subject: Clinic | Patient, actor: Any = None, **detail: Any) -> None:
    """Records that the actor did this. With no actor, it was the server or its command line."""
    _event(action, subject, actor, detail).save()


def log_each(
    action: Action, subjects: Iterable[Clinic | Patient], actor: Any = None, /, **detail: Any
) -> None:
    """Records the same act about each of several patients or clinics."""
    AuditEvent.objects.bulk_create(_event(action, each, actor, detail) for each in subjects)


def _event(
    action: Action, subject: Clinic | Patient, actor: Any, detail: dict[str, Any]
) -> AuditEvent:
    event = AuditEvent(action=action.value, actor_id=actor and actor.pk, detail=detail)
    if isinstance(subject, Patient):
        event.clinic_id, event.patient_id = subject.clinic_id, subject.pk
    else:
        event.clinic_id = subject.pk
    return event
