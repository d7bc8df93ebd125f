"""A whole clinic falls due at once, and fresh entries must not wait behind it."""

from contextlib import suppress
from datetime import timedelta

import pytest

from clinic.models import Snapshot
from clinic.prediction import datasets, scoring
from clinic.worklist import review
from deploy.demo import simulated
from deploy.demo.stories import STORIES
from diary.accounts import clinics
from diary.models import Forecast, Task
from diary.record import reads
from diary.rules import months
from diary.work import batches, queue, rescoring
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


def score_one_round(work=scoring._score):
    batches.run(Task.objects.filter(kind="score"), work, raises=True)


def first_round():
    claimed = []
    score_one_round(lambda batch: claimed.extend(batch.patients))
    return set(claimed)


def test_entries_just_before_and_after_a_new_model_are_scored_first(clinic, patients):
    log_days(patients[5], "y")
    rescoring.rescore_all(clinic)
    log_days(patients[6], "y")
    assert {patients[5], patients[6]} < first_round()


def test_neither_the_first_nor_the_last_entry_waits_behind_many_others(patients):
    for patient in patients:
        log_days(patient, "y")
    assert first_round() == {*patients[:2], *patients[-2:]}


def test_a_new_model_voids_the_scoring_under_way(clinic, patients):
    def score_across_a_new_model(batch):
        rescoring.rescore_all(clinic)
        scoring._score(batch)

    Forecast.objects.all().delete()
    log_days(patients[5], "y")
    score_one_round(score_across_a_new_model)
    assert not Forecast.objects.exists()
    scoring.score_due()
    assert Forecast.objects.count() == 12


def test_at_midnight_the_worklist_waits_for_the_forecasts_except_for_fresh_entries(patients, clock):
    clock.shift(timedelta(1))
    Snapshot.objects.all().delete()
    log_days(patients[5], "y")
    review.review_scored()
    assert not Snapshot.objects.exists()
    score_one_round()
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
    scoring.score_due()
    assert Forecast.objects.count() == 11


def test_a_patient_who_kills_the_worker_holds_up_the_rest_for_one_lease(clinic, patients, clock):
    def score_or_die(batch):
        if patients[1] in batch.patients:
            raise SystemExit
        scoring._score(batch)

    Forecast.objects.all().delete()
    rescoring.rescore_all(clinic)
    for _ in range(2):
        for _ in patients:
            with suppress(SystemExit):
                score_one_round(score_or_die)
        clock.shift(queue.LEASE)
    assert Forecast.objects.count() == 11


def test_the_sweep_finds_what_the_chart_would_from_whole_days(clinic, monkeypatch):
    for patient in simulated.populate(clinic, 4, 230, stories=STORIES[8:]):
        review.review_due()
        swept = Snapshot.objects.values().get(pk=patient.pk), list(patient.alerts.values())
        Snapshot.objects.filter(pk=patient.pk).delete()
        patient.tasks.filter(kind="review").bring_forward()
        with monkeypatch.context() as whole_days:
            whole_days.setattr(months, "DAY_FIELDS", reads.DAY_FIELDS)
            review.review_due()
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
