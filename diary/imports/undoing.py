"""Takes out what an import stored."""

from typing import Any

from django.apps import apps
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.dispatch import Signal
from django.utils.translation import gettext as _

from diary.accounts import audit, clinics, training_sets
from diary.accounts.audit_actions import Action
from diary.models import AuditEvent, Entry, Import, Importable, ImportedPatient, Membership, Patient
from diary.record import writes
from diary.work import rescoring

# Both are sent inside the transaction, with `actor`, so that what was worked out from an import's
# entries can follow them.
taking_out = Signal()  # With `source`, while its rows are still there.
taken_out = Signal()  # With `patient`, for each who stays.


def may_undo(source: Import, user: Any) -> bool:
    """Says whether the user imported the file, or is an administrator of its clinic."""
    administrators = source.clinic.memberships.filter(role=Membership.Role.ADMINISTRATOR)
    return source.actor_id == user.pk or administrators.filter(user=user).exists()


@transaction.atomic
def undo(source: Import, actor: Any) -> None:
    """Takes out a finished import, and deletes it. `actor` is None for the command line.

    The latest must go first, since it left out whatever an earlier one had stored.
    """
    if actor and not may_undo(source, actor):
        raise PermissionDenied("Only an administrator, or whoever imported it, can undo an import.")
    own = source.patients.filter(patient=OuterRef("patient"), pk__lt=OuterRef("pk"))
    if later := ImportedPatient.objects.filter(Exists(own)).order_by("pk").last():
        is_patient = actor and source.by_patient and source.actor_id == actor.pk
        if is_patient and not later.source.by_patient:  # The file's name may be of other patients.
            raise ValidationError(
                _("Your clinic has imported into your diary since. Ask them to undo that first.")
            )
        raise ValidationError(
            _("Undo the later import first: number %(number)s, %(name)s.")
            % {"number": later.source_id, "name": later.source.name}
        )
    take_out(source, actor)
    source.delete()


def take_out(source: Import, actor: Any) -> None:
    """Deletes what an import stored. Edits stay, as does a new patient who has anything else."""
    tables: list[Any] = [model for model in apps.get_models() if issubclass(model, Importable)]
    touched = list(source.patients.select_related("patient__clinic").order_by("patient"))
    if not touched:
        return
    people = ((change.patient.pk, change.patient.reference) for change in touched)
    versions = training_sets.remove(source.clinic, *people, since=source.created_at)
    taking_out.send(None, source=source, actor=actor)
    for change in touched:
        writes.purge_imported(change.patient, source.pk, change.completed)
    for model in (model for model in tables if not issubclass(model, Entry)):
        model.objects.filter(import_id=source.pk).delete()
    for change in touched:
        _undo_details(change, actor, tables)
    rescoring.after_withdrawal(source.clinic, versions)
    audit.log(Action.IMPORT_UNDO, source.clinic, actor, number=source.pk, **source.stored)


def _undo_details(change: ImportedPatient, actor: Any, tables: list[Any]) -> None:
    """Removes a patient whom the import added, or clears the details that it filled in."""
    patient = change.patient
    change.delete()
    audit.log(Action.IMPORT_UNDO, patient, actor, number=change.source_id)
    unedited = {name for name, text in change.filled.items() if str(getattr(patient, name)) == text}
    if change.created and unedited == change.filled.keys() and not _is_in_use(patient, tables):
        _remove(patient)
        return
    cleared = [] if change.created else sorted(unedited - {"allows_training"})
    blank = Patient()
    clinics.change_patient(patient, actor, **{name: getattr(blank, name) for name in cleared})
    taken_out.send(None, patient=patient, actor=actor)


def _remove(patient: Patient) -> None:
    """Deletes a patient, and keeps their audit trail under their reference."""
    for event in AuditEvent.objects.filter(patient=patient):
        detail = event.detail | {AuditEvent.REMOVED_PATIENT: patient.reference}
        AuditEvent.objects.filter(pk=event.pk).update(patient=None, detail=detail)
    patient.delete()


def _is_in_use(patient: Patient, tables: list[Any]) -> bool:
    others = [model for model in tables if hasattr(model, "patient")]
    return bool(
        patient.user_id
        or patient.invitation_set.exists()
        or patient.import_set.exclude(state__in=[Import.State.DONE, Import.State.REFUSED]).exists()
        or any(model.objects.filter(patient=patient).exists() for model in others)
    )
