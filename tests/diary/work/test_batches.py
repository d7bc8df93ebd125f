"""A whole clinic falls due at once, and fresh entries must not wait behind it."""

from datetime import timedelta

import pytest

from clinic.models import Snapshot
from clinic.patients.review import Review
from clinic.prediction import datasets, scoring
from clinic.worklist import review
from deploy.demo import simulated
from deploy.demo.stories import STORIES
from diary.accounts import clinics
from diary.models import Forecast, Patient
from diary.work import batches, rescoring
from ml.recurrence import training
from tests.diary.record.helpers import log_days


@pytest.fixture
def patients(clinic, monkeypatch):
    """Twelve who are up to date, and batches of four."""
    monkeypatch.setattr(batches, "SIZE", 4)
    made = [clinics.add_patient(clinic, str(number)) for number in range(12)]
    for patient in made:
        log_days(patient, "yn")
    scoring.score_due()
    review.review_scored()
    return made


def first_batch(column):
    return next(batches.due(Patient.objects.all(), column))


def test_entries_just_before_and_after_a_new_model_are_scored_first(clinic, patients):
    log_days(patients[5], "y")
    rescoring.rescore_all(clinic)
    log_days(patients[6], "y")
    assert {patients[5], patients[6]} < set(first_batch("rescore_at"))


def test_a_new_model_voids_the_scoring_under_way(clinic, patients):
    log_days(patients[5], "y")
    batch = first_batch("rescore_at")
    rescoring.rescore_all(clinic)
    assert batches.finish(batch, "rescore_at", {batch[0].pk: batch[0].today()}) == set()


def test_at_midnight_the_worklist_waits_for_the_forecasts_except_for_fresh_entries(patients, clock):
    clock.shift(timedelta(1))
    Snapshot.objects.all().delete()
    log_days(patients[5], "y")
    review.review_scored()
    assert not Snapshot.objects.exists()
    scoring._score(first_batch("rescore_at"))
    review.review_scored()
    assert Snapshot.objects.get().patient == patients[5]
    scoring.score_due()
    review.review_scored()
    assert Snapshot.objects.count() == 12


def test_one_failing_patient_does_not_keep_the_rest_of_a_batch_waiting(clinic, patients, clock):
    Forecast.objects.all().delete()
    clinic.patients.filter(pk=patients[5].pk).update(timezone="Nowhere/Known")
    rescoring.rescore_all(clinic)
    scoring.score_due()
    assert Forecast.objects.count() < 11
    clock.shift(batches.RETRY)
    for _ in range(4):
        scoring.score_due()
        clock.shift(batches.RETRY_GAP)
    assert Forecast.objects.count() == 11


def test_the_sweep_finds_what_the_chart_would_from_whole_days(clinic):
    for patient in simulated.populate(clinic, 4, 230, stories=STORIES[8:]):
        review.review_due()
        swept = Snapshot.objects.values().get(pk=patient.pk), list(patient.alerts.values())
        patient.refresh_from_db()
        Snapshot.objects.filter(pk=patient.pk).delete()
        review.refresh(Review(patient))
        assert swept == (
            Snapshot.objects.values().get(pk=patient.pk),
            list(patient.alerts.values()),
        )


def test_training_reads_no_more_diaries_than_fill_its_sample(clinic, patients, monkeypatch):
    monkeypatch.setattr(datasets, "FIRST_DRAW", 2)
    monkeypatch.setattr(training, "MAX_PATIENTS", 3)
    for rows, drawn in ((6, 4), (10, 8), (99, 12)):
        monkeypatch.setattr(training, "MAX_ROWS", rows)
        days, people = datasets.training_diaries(clinic)
        assert (days["patient"].nunique(), len(people)) == (drawn, drawn)
