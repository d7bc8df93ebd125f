"""Keeps each patient's alerts and snapshot current: after every write, and at their midnight."""

import logging
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone

from clinic.models import Alert, Snapshot
from clinic.selectors.review import Review
from diary.models import Attack, Intake, Patient
from diary.rules import drugs, months
from diary.rules import worklist as rules
from diary.rules.intake.flags import oldest_age
from diary.selectors import record
from diary.services import audit

RETRY = timedelta(minutes=1)
SPARKLINE_WEEKS = 12
ANSWER_CHANGED = ". The answer has since changed"

logger = logging.getLogger(__name__)


def review_due() -> None:
    patients = Patient.objects.select_related("clinic").order_by("-review_at")
    while patient := patients.filter(review_at__lte=timezone.now()).first():
        try:
            refresh(Review(patient))
        except Exception:
            logger.exception("The worklist failed for patient %s.", patient.pk)
            Patient.objects.filter(pk=patient.pk).update(review_at=timezone.now() + RETRY)


def refresh(review: Review) -> None:
    patient = review.patient
    findings = [] if patient.discharged_on else list(_findings(review))
    snapshot = _snapshot(review)
    with transaction.atomic():
        # A patient who changed meanwhile is still due, and these results are already old.
        unchanged = Patient.objects.filter(pk=patient.pk, review_at=patient.review_at)
        if unchanged.update(review_at=patient.local(review.today + timedelta(1))):
            snapshot.save()
            _update_alerts(patient, findings, review.today)


@transaction.atomic
def handle(alert: Alert, state: str, actor: Any, note: str = "", snooze_days: int = 1) -> None:
    """Acknowledges, snoozes, resolves or reopens an alert, and says so in the patient's notes."""
    patient, today = alert.patient, alert.patient.today()
    Alert.objects.filter(pk=alert.pk).update(
        state=state,
        handled_on=today,
        handled_size=alert.size,
        handled_by=actor,
        note=note,
        snoozed_until=today + timedelta(snooze_days) if state == Alert.State.SNOOZED else None,
    )
    action = "reopened" if state == Alert.State.OPEN else state
    add_note(patient, actor, note, about=f"{alert.get_reason_display()}: {action}")


@transaction.atomic
def add_note(patient: Patient, actor: Any, text: str, about: str = "") -> None:
    patient.notes.create(author=actor.label, date=patient.today(), text=text, about=about)
    audit.log("note.write", patient, actor, about=about)


def _findings(review: Review) -> Iterator[rules.Finding]:
    patient, today, treatments = review.patient, review.today, review.treatments
    recent = Attack.objects.filter(
        patient=patient, deleted=False, last_date__gte=today - timedelta(2 * months.MONTH)
    )
    joined = patient.consented_at.date() if patient.consented_at else None
    yield from rules.long_attacks(recent, review.days, review.month["last"])
    yield from rules.overused(review.days, review.month["last"])
    yield from rules.worsening(review.days, review.month["last"], treatments.baseline)
    yield from rules.hit6_rise(review.hit6_scores, today)
    yield from rules.outlook(review.outlook, today)
    yield from rules.silence(review.last_logged_on, joined, today)
    yield from rules.injection_due(treatments.injection_due_on, today)
    yield from rules.authorisation(patient.authorised_until, today)
    age = oldest_age(patient.birth_year, today.year)
    yield from rules.intakes(record.entries(patient, Intake, deleted=False), age)


def _update_alerts(patient: Patient, findings: list[rules.Finding], today: date) -> None:
    ended = patient.alerts.filter(state=Alert.State.SNOOZED, snoozed_until__lte=today)
    ended.update(state=Alert.State.OPEN, snoozed_until=None)

    alerts = patient.alerts.filter(flag=None)  # Only staff can clear a red flag.
    known = {(alert.reason, alert.subject): alert for alert in alerts}
    for reason, subject, detail, evidence_from, size in findings:
        alert = known.pop((reason, subject), None)
        if alert is None:
            patient.alerts.create(
                reason=reason, subject=subject, detail=detail, size=size, raised_on=today
            )
            continue
        changes: dict[str, Any] = {"detail": detail, "size": size, "holds": True}
        is_news = evidence_from and alert.handled_on and evidence_from > alert.handled_on
        has_grown = size >= alert.handled_size + rules.MUCH_MORE
        is_back = reason == rules.Reason.RED_FLAG and not alert.holds
        if (is_news or has_grown or is_back) and alert.state != Alert.State.OPEN:
            changes |= {"state": Alert.State.OPEN, "snoozed_until": None, "raised_on": today}
        alerts.filter(pk=alert.pk).update(**changes)
    lapsed = alerts.filter(pk__in=[alert.pk for alert in known.values() if alert.holds])
    # An urgent answer stays on the list until staff resolve it, even if it is taken back.
    urgent = Q(reason=rules.Reason.RED_FLAG) & ~Q(state=Alert.State.RESOLVED)
    lapsed.exclude(urgent).update(holds=False)
    if not patient.discharged_on:
        unmarked = lapsed.filter(urgent).exclude(detail__endswith=ANSWER_CHANGED)
        unmarked.update(detail=Concat("detail", Value(ANSWER_CHANGED), output_field=TextField()))


def _snapshot(review: Review) -> Snapshot:
    treatments, latest = review.treatments, (review.hit6_scores or [{}])[-1]
    weeks = months.series(review.days, review.month["last"], SPARKLINE_WEEKS, 7)
    finished = [(f"BoNT-A, cycle {cycle['number']}", cycle) for cycle in treatments.cycles] + [
        (drugs.usual_name(course["drug"]), course) for course in treatments.preventives
    ]
    return Snapshot(
        patient=review.patient,
        headache=review.month["headache"],
        headache_days=months.at_least(review.month) if review.month["logged_days"] else None,
        logged_days=review.month["logged_days"],
        last_logged_on=review.last_logged_on,
        weekly=months.per_week(weeks),
        hit6=latest.get("score"),
        hit6_wording=latest.get("wording", ""),
        on_toxin=treatments.on_toxin,
        outcomes=[[name, result["level"]] for name, result in finished if result["finished"]],
    )
