"""Keeps each patient's alerts and snapshot current: after every write, and at their midnight."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, Subquery

from clinic.models import Alert, Snapshot
from clinic.selectors.review import COUNTED, Review
from clinic.services import batches
from diary import sql
from diary.models import Attack, Intake, Patient
from diary.rules import drugs, months
from diary.rules import worklist as rules
from diary.rules.intake.flags import oldest_age
from diary.selectors import record
from diary.services.rescoring import TICK

SPARKLINE_WEEKS = 12
ANSWER_CHANGED = ". The answer has since changed"


class Result(NamedTuple):
    patient: Patient
    today: date
    findings: list[rules.Finding]
    snapshot: Snapshot


def review_due() -> None:
    """Without waiting for forecasts, for where no worker runs yet."""
    batches.sweep(Patient.objects.all(), "review_at", _review)


def review_scored() -> None:
    """The worker's sweep. A patient's forecast goes first, since it would make them due again.

    When a whole clinic falls due at once, all of its forecasts do. Fresh entries do not wait.
    """
    first = Subquery(Patient.objects.order_by("rescore_at").values("rescore_at")[:1])
    scored = Patient.objects.filter(rescore_at__gt=F("review_at"))
    batches.sweep(scored.exclude(review_at__range=(first - TICK, first)), "review_at", _review)


def refresh(review: Review) -> None:
    _store([_result(review)])


def _review(patients: list[Patient]) -> None:
    _store([_result(Review(patient, COUNTED)) for patient in patients])


def _result(review: Review) -> Result:
    findings = [] if review.patient.discharged_on else list(_findings(review))
    return Result(review.patient, review.today, findings, _snapshot(review))


@transaction.atomic
def _store(results: list[Result]) -> None:
    today = {result.patient.pk: result.today for result in results}
    unchanged = batches.finish([result.patient for result in results], "review_at", today)
    current = [result for result in results if result.patient.pk in unchanged]
    sql.upsert(Snapshot, (vars(result.snapshot) for result in current), unique=("patient_id",))
    alerts = defaultdict(list)
    for alert in Alert.objects.filter(patient__in=unchanged).select_for_update().order_by("pk"):
        alerts[alert.patient_id].append(alert)
    for patient, day, findings, _ in current:
        _update_alerts(patient, alerts[patient.pk], findings, day)


def _findings(review: Review) -> Iterator[rules.Finding]:
    patient, today, treatments = review.patient, review.today, review.treatments
    since = today - timedelta(2 * months.MONTH)
    recent = sql.named(
        Attack, "patient_id = %s AND last_date >= %s AND NOT deleted", patient.pk, since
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
    yield from rules.intakes(record.entries(patient, Intake), age)


def _update_alerts(
    patient: Patient, stored: list[Alert], findings: list[rules.Finding], today: date
) -> None:
    """It writes only what differs, which is mostly nothing."""
    for alert in stored:
        if alert.state == Alert.State.SNOOZED and (alert.snoozed_until or date.max) <= today:
            _change(alert, state=Alert.State.OPEN, snoozed_until=None)

    # Only staff can clear a red flag.
    known: dict[tuple[int, str], Alert] = {
        (alert.reason, alert.subject): alert for alert in stored if alert.flag_id is None
    }
    for reason, subject, detail, evidence_from, size in findings:
        if (reason, subject) not in known:
            patient.alerts.create(
                reason=reason, subject=subject, detail=detail, size=size, raised_on=today
            )
            continue
        alert = known.pop((reason, subject))
        changes: dict[str, Any] = {"detail": detail, "size": size, "holds": True}
        is_news = evidence_from and alert.handled_on and evidence_from > alert.handled_on
        has_grown = size >= alert.handled_size + rules.MUCH_MORE
        is_back = reason == rules.Reason.RED_FLAG and not alert.holds
        if (is_news or has_grown or is_back) and alert.state != Alert.State.OPEN:
            changes |= {"state": Alert.State.OPEN, "snoozed_until": None, "raised_on": today}
        _change(alert, **changes)
    for alert in known.values():
        # An urgent answer stays on the list until staff resolve it, even if it is taken back.
        if alert.reason != rules.Reason.RED_FLAG or alert.state == Alert.State.RESOLVED:
            _change(alert, holds=False)
        elif alert.holds and not patient.discharged_on:
            _change(alert, detail=alert.detail.removesuffix(ANSWER_CHANGED) + ANSWER_CHANGED)


def _change(alert: Alert, **values: Any) -> None:
    changed = {name: value for name, value in values.items() if getattr(alert, name) != value}
    vars(alert).update(changed)
    alert.save(update_fields=list(changed))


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
