"""Who may see whom. Views reach patients and clinics only through here; outsiders get 404."""

from typing import Any

from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from diary import sql
from diary.models import Clinic, Membership, Patient


def is_patient(user: Any) -> bool:
    return Patient.objects.filter(user=user).exists()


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
    staffed = Membership.objects.filter(user=user).values("clinic")
    return Patient.objects.filter(Q(user=user) | Q(clinic__in=staffed)).select_related("clinic")


def patient(user: Any, patient_id: int) -> Patient:
    """One of `patients`. Every API request asks, so it takes plain queries."""
    for found in sql.objects(Patient, "id = %s", min(patient_id, 2**62)):
        is_own = user.is_authenticated and found.user_id == user.pk
        staff = "user_id = %s AND clinic_id = %s"
        if is_own or sql.select(Membership, ("id",), staff, user.pk, found.clinic_id):
            (found.clinic,) = sql.objects(Clinic, "id = %s", found.clinic_id)
            return found
    raise Http404


def clinic_patient(member: Membership, patient_id: int) -> Patient:
    return get_object_or_404(member.clinic.patients, pk=patient_id)


def own_record(user: Any, patient_id: int) -> Patient:
    """For what only the patient decides, such as consent and reminders."""
    return get_object_or_404(Patient.objects.select_related("clinic"), user=user, pk=patient_id)


def own_patient(user: Any) -> Patient:
    return get_object_or_404(Patient.objects.select_related("clinic"), user=user)


def sees_forecast(user: Any, subject: Patient) -> bool:
    return subject.user_id != user.pk or subject.clinic.shows_forecast
