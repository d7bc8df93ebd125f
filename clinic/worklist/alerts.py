"""Brings a patient's alerts into line with what has been found. The caller holds their lock."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import Any

from django.utils import timezone

from clinic.models import Alert
from clinic.patients.notes import patient_notes
from clinic.worklist import findings
from clinic.worklist.rules import life_cycle, reports
from clinic.worklist.rules.findings import Finding
from diary.models import Attack, CheckIn, Course, Entry, Intake, Patient, RedFlag

GATHER_FOR = timedelta(seconds=5)  # Someone who taps one sign often taps another.
REPORTS = (RedFlag, Intake, Course)


def raise_reported(patient: Patient, entries: Sequence[Entry], **_: Any) -> None:
    """Receives each write, so that a report is on the worklist without the worker."""
    if any(
        isinstance(entry, REPORTS) or reports.PREGNANCY.search(getattr(entry, "notes", ""))
        for entry in entries
    ):
        stored = patient.alerts.filter(reason__in=reports.REASONS).select_for_update()
        found = findings.reported([patient], patient_notes.by_patient([patient]))
        update(patient, stored, found[patient.pk], patient.today())


def forget_imported(patient: Patient, import_id: int, **_: Any) -> None:
    """Receives an import that is being undone. Its file may have been someone else's."""
    if alerts := patient.alerts.filter(reason__in=reports.REASONS):
        imported = {"patient": patient, "import_id": import_id}
        keys = {
            key
            for model in (*REPORTS, Attack, CheckIn)
            for key in model.objects.filter(**imported).values_list("key", flat=True)
        }
        for alert in alerts:
            if alert.evidence and all(name.split()[0] in keys for name in alert.evidence):
                alert.delete()


def update(patient: Patient, stored: Iterable[Alert], found: list[Finding], today: date) -> None:
    """It writes only what differs, which is mostly nothing."""
    alerts = {(alert.reason, alert.subject): alert for alert in stored}
    for finding in found:
        if alert := alerts.pop((finding.reason, finding.subject), None):
            change(alert, **_described(finding), **_next_state(alert, finding, today))
        elif not finding.is_history:
            alert = Alert(patient=patient, reason=finding.reason, subject=finding.subject)
            vars(alert).update(_described(finding))
            vars(alert).update(raised(alert))
            alert.save()
    for alert in alerts.values():
        if alert.is_red_flag and alert.state != Alert.State.RESOLVED:  # Only staff clear one.
            detail = alert.detail.removesuffix(reports.SINCE_CHANGED) + reports.SINCE_CHANGED
            change(alert, detail=detail, **_snooze(alert, today))
        else:
            change(alert, holds=False)


def raised(alert: Alert) -> dict[str, Any]:
    """The fields of an alert that goes on the to-do list now."""
    return {"state": Alert.State.OPEN, "raised_at": timezone.now(), **_to_notify(alert)}


def change(alert: Alert, **values: Any) -> None:
    if changed := {name: value for name, value in values.items() if getattr(alert, name) != value}:
        for name, value in changed.items():
            setattr(alert, name, value)
        alert.version += 1
        alert.save(update_fields=[*changed, "version"])


def _described(finding: Finding) -> dict[str, Any]:
    return {
        "holds": True,
        "urgency": finding.urgency,
        "detail": finding.detail,
        "evidence": sorted(finding.names),
        "size": finding.size,
    }


def _next_state(alert: Alert, finding: Finding, today: date) -> dict[str, Any]:
    is_waiting = alert.state == Alert.State.OPEN and not alert.snoozed_until
    if alert.handled_on and not is_waiting:
        handling = life_cycle.Handling(alert.handled_on, set(alert.seen), alert.handled_size)
        if life_cycle.comes_back(finding, handling):
            return raised(alert) | {"snoozed_until": None}
        return _snooze(alert, today)
    if not alert.holds:
        return raised(alert)
    return _to_notify(alert) if life_cycle.has_new_episode(finding, alert.evidence) else {}


def _snooze(alert: Alert, today: date) -> dict[str, Any]:
    """The date is kept after it has passed, so that a clock that was wrong does not end a snooze."""
    if alert.snoozed_until is None:
        return {}
    if today < alert.snoozed_until:
        return {"state": Alert.State.SNOOZED, "notify_at": None}
    return raised(alert) if alert.state == Alert.State.SNOOZED else {}


def _to_notify(alert: Alert) -> dict[str, Any]:
    is_already_due = alert.notify_at and not alert.times_notified
    if not alert.is_red_flag or is_already_due:
        return {}
    return {"notify_at": timezone.now() + GATHER_FOR, "times_notified": 0}
