"""Who may see whom. Views reach patients and clinics only through here; outsiders get 404."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from diary.models import Clinic, Membership, Patient


def is_patient(user: Any) -> bool:
    return Patient.objects.owned_by(user).exists()


def is_former_staff(user: Any) -> bool:
    return not (is_patient(user) or clinics(user).exists())


def clinics(user: Any) -> QuerySet[Clinic]:
    return Clinic.objects.filter(memberships__user=user).order_by("slug")


def membership(user: Any, slug: str) -> Membership:
    return get_object_or_404(
        Membership.objects.select_related("clinic"), user=user, clinic__slug=slug
    )


def patients(user: Any) -> QuerySet[Patient]:
    """A patient sees themselves, and staff see their clinics' patients."""
    visible = Patient.objects.owned_by(user) | Patient.objects.seen_at_work_by(user)
    return visible.select_related("clinic")


def patient(user: Any, patient_id: int) -> Patient:
    """One of `patients`."""
    try:
        return Patient.objects.owned_by(user).get(pk=patient_id)  # Most callers, and the quicker.
    except Patient.DoesNotExist:
        return get_object_or_404(patients(user), pk=patient_id)


def clinic_patient(member: Membership, patient_id: int) -> Patient:
    return get_object_or_404(member.clinic.patients, pk=patient_id)


def own_record(user: Any, patient_id: int) -> Patient:
    """For what only the patient decides, such as consent and reminders."""
    return get_object_or_404(Patient.objects.owned_by(user), pk=patient_id)


def own_patient(user: Any) -> Patient:
    return get_object_or_404(Patient.objects.owned_by(user).select_related("clinic"))


def sees_forecast(user: Any, subject: Patient) -> bool:
    return subject.user_id != user.pk or subject.clinic.shows_forecast
