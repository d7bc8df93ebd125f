"""The audit trail. `diary/accounts/audit_trail.py` reads it.

`earlier` and `history` hold what an edit replaced. A patient's health data belongs only in events
whose subject is that patient, since an erasure removes those. `clinic/patients/erasure.py` has
the one exception.
"""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from diary import sql
from diary.models import AuditEvent, Clinic, Patient


def log(action: str, subject: Clinic | Patient, actor: Any = None, **detail: Any) -> None:
    log_each(action, [subject], actor, **detail)


def log_each(
    action: str, subjects: Iterable[Clinic | Patient], actor: Any = None, /, **detail: Any
) -> None:
    event = {
        "at": timezone.now(),
        "actor_id": actor and actor.pk,
        "action": action,
        "detail": detail,
    }
    sql.upsert(AuditEvent, (event | _about(subject) for subject in subjects))


def _about(subject: Clinic | Patient) -> dict[str, int | None]:
    if isinstance(subject, Patient):
        return {"clinic_id": subject.clinic_id, "patient_id": subject.pk}
    return {"clinic_id": subject.pk, "patient_id": None}
