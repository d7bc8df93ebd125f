"""Keeps each patient's forecast current: after every write, and at their midnight."""

from datetime import date, timedelta

from django.db import transaction
from django.db.models import F

from clinic.prediction import chances, datasets, model_files, opinions, predictions
from diary import sql
from diary.models import Clinic, Forecast, Job, Patient
from diary.work import batches
from diary.work.rescoring import TICK
from ml import recurrence


def score_due() -> None:
    """The worker's sweep."""
    model_files.unload_unused()
    batches.sweep(Patient.objects.all(), "rescore_at", _score)


def score_clinic(clinic: Clinic) -> None:
    for batch in batches.due(clinic.patients.all(), "rescore_at"):
        _score(batch)


def _score(patients: list[Patient]) -> None:
    model, version = model_files.load_served(patients[0].clinic, Job.Kind.RECURRENCE)
    model = model or recurrence.RunningRate()
    today = {patient.pk: patient.today() for patient in patients}
    since = min(today.values()) - timedelta(recurrence.DAYS_NEEDED)
    days, people = datasets.diaries(patients, since)
    results = recurrence.forecast(
        model, days, people, {pk: day.toordinal() for pk, day in today.items()}
    )
    predictions.score(days, today)
    opinions.refresh(patients)
    chances.refresh(patients)
    forecasts = []
    for patient in patients:
        result = results[patient.pk]
        forecast = Forecast(patient=patient, revision=patient.revision, status=result.status)
        if result.day:
            forecast.date = date.fromordinal(result.day)
            forecast.expires_at = patient.local(forecast.date + timedelta(1))
            forecast.probability, forecast.reasons = result.probability, result.reasons
            forecast.model, forecast.model_version = model.method, version
            forecast.outlook = result.outlook
        forecasts.append(forecast)
    _publish(forecasts, today, {pk: result.baseline for pk, result in results.items()})


@transaction.atomic
def _publish(
    forecasts: list[Forecast], today: dict[int, date], baselines: dict[int, float | None]
) -> None:
    # The worklist reads the outlook, so its turn comes next, and a review under way is void.
    patients, turn = [forecast.patient for forecast in forecasts], F("rescore_at") - TICK
    unchanged = batches.finish(patients, "rescore_at", today, review_at=turn)
    current = [forecast for forecast in forecasts if forecast.pk in unchanged]
    sql.upsert(Forecast, map(vars, current), unique=("patient_id",))
    predictions.keep(current, baselines)
