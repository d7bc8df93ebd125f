"""Past forecasts, against what patients then logged."""

from datetime import timedelta
from itertools import groupby
from random import Random
from typing import Any

from django.db.models import Aggregate, Avg, Count, F, FloatField, IntegerField, Q, QuerySet, Sum
from django.db.models.functions import Abs, Cast, Round
from django.utils import timezone

from clinic.models import Prediction
from clinic.pages import words
from clinic.prediction.reports.section import Section
from diary.models import Clinic

WEEKS_SHOWN = 12
MAX_PATIENTS = 500  # Enough to see drift, and it bounds the page's time.
DAYS_TO_JUDGE = 200
DRIFT_GAP = 0.07  # Between the mean forecast and the share of days with headache.
DRIFT_RATIO = 1.1  # Of the running rate's Brier score.


def section(clinic: Clinic) -> Section:
    today = timezone.now().date()
    everyone = list(clinic.patients.order_by("pk").values_list("pk", flat=True))
    sample = Random(0).sample(everyone, min(len(everyone), MAX_PATIENTS))
    sample_only = len(sample) < len(everyone)
    of_whom = f" From a sample of {len(sample):,} patients." if sample_only else ""
    kept = Prediction.objects.filter(
        patient__in=sample, replaced=False, date__gt=today - timedelta(weeks=WEEKS_SHOWN)
    )
    by_date = list(
        kept.filter(headache__isnull=False).values("date").annotate(**_sums()).order_by("-date")
    )
    rows = []
    for monday, days in groupby(
        by_date, lambda row: row["date"] - timedelta(row["date"].weekday())
    ):
        week = _means(list(days))
        shares = [f"{week[name]:.0%}" for name in ("forecast", "happened")]
        briers = [f"{week[name]:.3f}" for name in ("brier", "baseline_brier")]
        rows.append([words.day(monday), week["days"], *shares, *briers])
    header = ["Week from", "Days scored", "Forecast", "Happened", "Brier", "Running rate’s Brier"]
    recent = _means([row for row in by_date if row["date"] > today - timedelta(28)])
    text = f"{_drift(recent)} {_outlooks(kept)}".strip() + of_whom
    return Section("Live accuracy", text, [header, *rows] if rows else [], wide=True)


def _sums() -> dict[str, Aggregate]:
    happened = Cast(Cast("headache", IntegerField()), FloatField())
    miss, baseline_miss = F("probability") - happened, F("baseline") - happened
    return {
        "days": Count("pk"),
        "forecast": Sum("probability"),
        "happened": Sum(happened),
        "brier": Sum(miss * miss),
        "baseline_brier": Sum(baseline_miss * baseline_miss),
    }


def _means(dates: list[Any]) -> dict[str, float]:
    days = sum(row["days"] for row in dates)
    means = {name: sum(row[name] for row in dates) / max(days, 1) for name in _sums()}
    return means | {"days": days}


def _drift(recent: dict[str, float]) -> str:
    if recent["days"] < DAYS_TO_JUDGE:
        return (
            "Each forecast is kept, and scored once its day is logged. Judging drift needs "
            f"{DAYS_TO_JUDGE} scored days in four weeks, and it has {recent['days']}."
        )
    gap = recent["forecast"] - recent["happened"]
    if abs(gap) > DRIFT_GAP:
        side = "high" if gap > 0 else "low"
        return (
            f"Drift: in the last four weeks, forecasts ran {abs(gap) * 100:.0f} points too {side}."
        )
    if recent["brier"] > DRIFT_RATIO * recent["baseline_brier"]:
        return "Drift: in the last four weeks, forecasts did clearly worse than the running rate."
    return "No drift in the last four weeks."


def _outlooks(kept: QuerySet[Prediction]) -> str:
    days = Round("headache_days")
    found = kept.filter(headache_days__isnull=False).aggregate(
        count=Count("pk"),
        covered=Count("pk", filter=Q(low__lte=days, high__gte=days)),
        error=Avg(Abs(F("expected") - F("headache_days"))),
    )
    if not found["count"]:
        return ""
    covered = found["covered"] / found["count"]
    return (
        f"{found['count']:,} finished outlooks were off by {found['error']:.1f} days, "
        f"and {covered:.0%} fell in their interval."
    )
