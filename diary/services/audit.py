"""The audit trail. `diary/selectors/audit.py` reads it.

`earlier` and `history` hold what an edit replaced. A patient's health data belongs only in events
whose subject is that patient, since those are what an erasure removes.
"""

from collections.abc import Iterable
from typing import Any

from diary.models import AuditEvent, Clinic, Patient


def log(action: str, subject: Clinic | Patient, actor: Any = None, **detail: Any) -> None:
    _event(action, subject, actor, detail).save()


def log_each(action: str, patients: Iterable[Patient], actor: Any = None, **detail: Any) -> None:
    AuditEvent.objects.bulk_create(_event(action, patient, actor, detail) for patient in patients)


def _event(action: str, subject: Clinic | Patient, actor: Any, detail: Any) -> AuditEvent:
    patient = subject if isinstance(subject, Patient) else None
    return AuditEvent(
        clinic_id=patient.clinic_id if patient else subject.pk,
        patient=patient,
        actor=actor,
        action=action,
        detail=detail,
    )
