"""Reads the audit trail a page at a time, at the same cost however long it is.

Every index is by owner, action and time. So each action is read from its newest, and the results
are merged: no filter has to pass over the millions of events that it does not want.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db.models import F, Q, QuerySet

from diary.accounts.audit_actions import Action
from diary.models import AuditEvent, Clinic, Patient, User

EPOCH, MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
CURSOR = r"^[0-9]{1,17}-[0-9]{1,18}\Z"  # An event's time and id.
SEEING = (
    Action.RECORD_READ,
    Action.FHIR_READ,
    Action.EXPORT,
    Action.PATIENT_RECOVER,
    Action.PATIENT_CONFIRM_LINK,
)


class Page(NamedTuple):
    events: list[AuditEvent]  # Newest first.
    older: str  # The cursor of the next page, if there is one.


def actions(clinic: Clinic) -> list[str]:
    """Lists the actions in a clinic's trail, by stepping through an index that DISTINCT reads whole."""
    names = AuditEvent.objects.filter(clinic=clinic).order_by("action")
    found = [""]
    while name := names.filter(action__gt=found[-1]).values_list("action", flat=True).first():
        found.append(name)
    return found[1:]


def events(clinic: Clinic, patient: Patient | None, actor_id: int | None) -> QuerySet[AuditEvent]:
    """Returns a clinic's events, about one patient or by one actor if those are given."""
    # Only the narrowest condition may use its index. Adding 0 hides the others from the planner.
    given = {"patient_id": patient and patient.pk, "actor_id": actor_id, "clinic_id": clinic.pk}
    narrowest, *others = ((name, value) for name, value in given.items() if value)
    rows = AuditEvent.objects.filter(narrowest)
    for name, value in others:
        rows = rows.alias(**{f"{name}_value": F(name) + 0}).filter(**{f"{name}_value": value})
    return rows


def of_removed(clinic: Clinic, reference: str) -> QuerySet[AuditEvent]:
    """Returns the events of patients with this reference whom the undoing of an import removed."""
    theirs = {f"detail__{AuditEvent.REMOVED_PATIENT}__iexact": reference}
    rows = AuditEvent.objects.filter(clinic=clinic, patient=None, **theirs)
    # Each has this action, whose index spares a search of the whole trail for anyone else.
    return rows if rows.filter(action=Action.IMPORT_UNDO).exists() else rows.none()


def page(sources: Iterable[QuerySet[AuditEvent]], cursor: str, size: int) -> Page:
    """Merges the newest events before the cursor. Each source must be of one action."""
    before = Q()
    if cursor:
        time, pk = map(int, cursor.split("-"))
        at = EPOCH + time * MICROSECOND
        before = Q(at__lte=at) & (Q(at__lt=at) | Q(pk__lt=pk))
    newest: list[tuple[datetime, int]] = []
    for source in sources:
        newest += source.filter(before).order_by("-at", "-pk").values_list("at", "pk")[: size + 1]
    ids = [pk for _, pk in sorted(newest, reverse=True)[:size]]
    rows = AuditEvent.objects.filter(pk__in=ids).select_related("actor", "patient")
    shown = list(rows.order_by("-at", "-pk"))
    if len(newest) <= size or not shown:
        return Page(shown, "")
    return Page(shown, f"{(shown[-1].at - EPOCH) // MICROSECOND}-{shown[-1].pk}")


def readers(patient: Patient, cursor: str, size: int) -> Page:
    """Returns others' reads of a record, and its exports, with the clinic's since they joined."""
    own = AuditEvent.objects.filter(patient=patient)
    added = own.filter(action=Action.PATIENT_CREATE).values_list("at", flat=True).first()
    everyone = AuditEvent.objects.filter(
        clinic=patient.clinic_id, action=Action.EXPORT, patient=None, at__gte=added or EPOCH
    ).exclude(detail__has_key=AuditEvent.REMOVED_PATIENT)
    return page([*(own.filter(action=name) for name in SEEING), everyone], cursor, size)


def staff(clinic: Clinic) -> QuerySet[User]:
    """Returns a clinic's staff, with those who have left."""
    joined = AuditEvent.objects.filter(clinic=clinic, action=Action.STAFF_JOIN).values("actor")
    changes = AuditEvent.objects.filter(clinic=clinic, action=Action.STAFF_ROLE)
    known = Q(pk__in=joined) | Q(pk__in=list(changes.values_list("detail__user", flat=True)))
    members = Q(pk__in=clinic.memberships.values("user"))
    return User.objects.filter(known | members).order_by("name", "email")
