from typing import Any

from diary import access
from diary.models import Patient, User
from diary.services import audit


def log(action: str, user: User, actor: Any, **detail: Any) -> None:
    """Audits what happens to an account: under its patient, or at each clinic that it works for."""
    if actor != user:
        detail["user"] = user.pk
    for subject in Patient.objects.filter(user=user) or access.clinics(user):
        audit.log(action, subject, actor, **detail)
