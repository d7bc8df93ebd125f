"""Removes one person from a clinic, and from everything that was made from their data."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q

from clinic.models import Opinion, ResponseChance
from clinic.selectors.registry import served_model
from clinic.services.staff_imports import STAFF_ROWS
from diary.models import AuditEvent, Clinic, Import, ImportedPatient, Job, Patient, Session, User
from diary.services import audit, rescoring, training_sets, undoing

ERASED_NAME = "(name erased)"


@transaction.atomic
def erase(clinic: Clinic, reference: str, actor: Any = None) -> int:
    """Returns how many model versions went too. Call `diary.storage.compact` once it commits.

    Someone who is known only from imported cases or cycles has a reference, but no patient.
    """
    training_sets.lock(clinic)
    patient = clinic.patients.filter(reference=reference).first()
    imported = {"reference__iexact": reference}
    if not patient and (other := clinic.patients.filter(**imported).first()):
        raise ValidationError(f"There is no “{reference}”. Did you mean “{other.reference}”?")
    unlinked = Q(patient=None, **imported)
    cases = clinic.cases.filter(unlinked | Q(patient=patient) if patient else unlinked)
    cycles = clinic.past_cycles.filter(**imported)
    if not (reference and (patient or cases.exists() or cycles.exists())):
        raise ValidationError(f"Nothing is stored under the reference “{reference}”.")

    versions = training_sets.remove(clinic, (patient.pk if patient else None, reference))
    rescoring.after_withdrawal(clinic, versions)
    _scrub_imports_audit(clinic, reference, set(cases.values_list("pk", flat=True)))
    cases.delete()
    cycles.delete()
    if patient:
        _erase_patient(patient)
    # Their files cannot be searched for one person, and could bring the patient back.
    for source in clinic.imports.exclude(state=Import.State.DONE).select_for_update():
        undoing.take_out(source, actor, STAFF_ROWS)
        source.delete()
    _delete_outdated_results(clinic)
    clinic.jobs.update(error="")  # An error can quote the data.
    audit.log("patient.erase", clinic, actor, versions=versions)
    return versions


def _erase_patient(patient: Patient) -> None:
    # Locked, so that nothing new can come to refer to them.
    user = Patient.objects.select_for_update().get(pk=patient.pk).user
    sources = ImportedPatient.objects.filter(patient=patient).values("source")
    alone = Import.objects.annotate(people=Count("patients")).filter(pk__in=sources, people=1)
    Import.objects.filter(pk__in=alone.values("pk")).update(name=ERASED_NAME)
    patient.delete()
    if user:
        _erase_account(user)


def _erase_account(user: User) -> None:
    AuditEvent.objects.filter(actor=user).delete()
    # A sign-in that is waiting for its second factor has no user yet.
    Session.objects.filter(user=None, data__icontains=user.email).delete()
    user.delete()


def _scrub_imports_audit(clinic: Clinic, reference: str, cases: set[int]) -> None:
    """Imported rows have no patient, so their earlier values are in the clinic's own events."""
    for event in AuditEvent.objects.filter(clinic=clinic, action="import", patient=None):
        detail = dict(event.detail)
        if cycles := detail.get("earlier"):
            detail["earlier"] = [row for row in cycles if row[0].lower() != reference.lower()]
        if codes := detail.get("corrected"):
            detail["corrected"] = {pk: code for pk, code in codes.items() if int(pk) not in cases}
        if detail != event.detail:
            AuditEvent.objects.filter(pk=event.pk).update(detail=detail)


def _delete_outdated_results(clinic: Clinic) -> None:
    """They list similar cases. Only those of the versions still in use are known to be clean."""
    for model, family in ((Opinion, Job.Kind.DIAGNOSIS), (ResponseChance, Job.Kind.RESPONSE)):
        served = served_model(clinic, family)
        rows = model.objects.filter(patient__clinic=clinic)
        rows.exclude(model_version=served.number if served else 0).delete()
