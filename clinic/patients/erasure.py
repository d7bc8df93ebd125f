"""Removes one person from a clinic, and from everything that was made from their data."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from clinic.imports import erasing
from clinic.models import Opinion, ResponseChance
from clinic.prediction.registry import served_model
from diary.accounts import audit, audit_trail, ledger, training_sets
from diary.accounts.audit_actions import Action
from diary.models import AuditEvent, Clinic, Job, Patient, Session, User
from diary.work import rescoring


@transaction.atomic
def erase(clinic: Clinic, reference: str, actor: Any = None) -> int:
    """Erases a person, and returns how many model versions went with them.

    Call `clinic.administration.storage.compact` once it commits.
    Someone who is known only from imported cases or cycles, or from the audit trail of an undone
    import, has a reference but no patient.
    """
    training_sets.lock(clinic)
    patient = clinic.patients.filter(reference=reference).first()
    imported = {"reference__iexact": reference}
    if not patient and (other := clinic.patients.filter(**imported).first()):
        raise ValidationError(f"There is no “{reference}”. Did you mean “{other.reference}”?")
    unlinked = Q(patient=None, **imported)
    cases = clinic.cases.filter(unlinked | Q(patient=patient) if patient else unlinked)
    cycles = clinic.past_cycles.filter(**imported)
    events = audit_trail.of_removed(clinic, reference)
    if not (reference and (patient or cases.exists() or cycles.exists() or events.exists())):
        raise ValidationError(f"Nothing is stored under the reference “{reference}”.")

    ledger.note_erasure(clinic, reference, patient)
    versions = training_sets.remove(clinic, (patient.pk if patient else None, reference))
    # Before any patient is locked, which is the order in which an import takes its locks.
    erasing.forget(clinic, reference=reference, patient=patient, actor=actor)
    rescoring.after_withdrawal(clinic, versions)
    _scrub_imports_audit(clinic, reference, set(cases.values_list("pk", flat=True)))
    cases.delete()
    cycles.delete()
    if patient:
        _erase_patient(patient)
    events.delete()
    _delete_outdated_results(clinic)
    clinic.jobs.update(error="")  # An error can quote the data.
    audit.log(Action.PATIENT_ERASE, clinic, actor, versions=versions)
    return versions


def _erase_patient(patient: Patient) -> None:
    # Locked, so that nothing new can come to refer to them.
    # Dropping an unfinished import may just have removed a patient whom it added.
    stored = Patient.objects.select_for_update().filter(pk=patient.pk).first()
    if stored is None:
        return
    user = stored.user
    stored.delete()
    if user:
        _erase_account(user)


def _erase_account(user: User) -> None:
    AuditEvent.objects.filter(actor=user).delete()
    # A sign-in that is waiting for its second factor has no user yet.
    Session.objects.filter(user=None, data__icontains=user.email).delete()
    user.delete()


def _scrub_imports_audit(clinic: Clinic, reference: str, cases: set[int]) -> None:
    """Removes the person from the clinic's import events, which hold earlier values of rows."""
    for event in AuditEvent.objects.filter(clinic=clinic, action=Action.IMPORT, patient=None):
        detail = dict(event.detail)
        if cycles := detail.get("earlier"):
            detail["earlier"] = [row for row in cycles if row[0].lower() != reference.lower()]
        if codes := detail.get("corrected"):
            detail["corrected"] = {pk: code for pk, code in codes.items() if int(pk) not in cases}
        if detail != event.detail:
            AuditEvent.objects.filter(pk=event.pk).update(detail=detail)


def _delete_outdated_results(clinic: Clinic) -> None:
    """Deletes the results of models no longer in use, whose similar cases may include the person."""
    for model, family in ((Opinion, Job.Kind.DIAGNOSIS), (ResponseChance, Job.Kind.RESPONSE)):
        served = served_model(clinic, family)
        rows = model.objects.filter(patient__clinic=clinic)
        rows.exclude(model_version=served.number if served else 0).delete()
