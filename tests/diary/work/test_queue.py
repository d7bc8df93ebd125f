import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from clinic import clock as recovery
from clinic.patients import erasure
from clinic.prediction import scoring
from clinic.worklist import review
from diary.accounts import clinics
from diary.imports import uploads
from diary.models import Forecast, Task
from diary.phone import reminders
from diary.record import recounts, writes
from diary.work import batches, jobs, queue, rescoring
from tests.diary.record.helpers import log_days


def scores():
    return Task.objects.filter(kind=Task.Kind.SCORE)


@pytest.fixture
def side_by_side(transactional_db):
    """Runs functions at once, each on a connection of its own."""

    def alone(function):
        try:
            return function()
        finally:
            connection.close()

    def run(*functions):
        with ThreadPoolExecutor(len(functions)) as pool:
            return list(pool.map(alone, functions))

    return run


# SQLite has one writer at a time, and its test database is in memory, where threads cannot wait.
if connection.vendor == "postgresql":

    def test_a_claim_passes_over_tasks_that_another_is_claiming(side_by_side, clinic):
        def claim_meanwhile():
            connection.cursor().execute("SET lock_timeout = '5s'")
            return queue.claim(scores(), at_most=4)

        for number in range(6):
            clinics.add_patient(clinic, str(number))
        with transaction.atomic():
            first = queue.claim(scores(), at_most=4)
            (second,) = side_by_side(claim_meanwhile)
        assert (len(first), len(second), {*first, *second}) == (4, 2, set(scores()))

    def test_two_scoring_workers_share_a_clinic_and_repeat_nothing(
        side_by_side, clinic, monkeypatch
    ):
        def score_together(batch):
            scored.update(patient.pk for patient in batch.patients)
            both_at_work.wait(30)
            score(batch)

        scored, both_at_work, score = Counter(), Barrier(2), scoring._score
        monkeypatch.setattr(batches, "SIZE", 4)
        monkeypatch.setattr(scoring, "_score", score_together)
        for number in range(16):
            log_days(clinics.add_patient(clinic, str(number)), "yn")
        side_by_side(scoring.score_due, scoring.score_due)
        assert (list(scored.values()), Forecast.objects.count()) == ([1] * 16, 16)

    def test_saves_sweeps_and_a_new_model_do_not_deadlock(side_by_side, clinic, caplog):
        def repeated(function):
            return lambda: [function() for _ in range(8)]

        patients = [clinics.add_patient(clinic, str(number)) for number in range(6)]
        side_by_side(
            repeated(lambda: [log_days(patient, "yn") for patient in reversed(patients)]),
            repeated(lambda: rescoring.rescore_all(clinic)),
            repeated(lambda: recounts.request(clinic)),
            *map(repeated, [scoring.score_due, review.review_scored, recounts.recount_due] * 2),
        )
        assert "failed" not in caplog.text

    def test_a_lease_is_renewed_while_the_work_goes_on(side_by_side, patient, monkeypatch):
        monkeypatch.setattr(queue, "LEASE", timedelta(seconds=0.3))
        claimed = queue.claim(scores())
        first = scores().get().leased_until
        with queue.renewing(claimed):
            for _ in range(300):
                if scores().get().leased_until > first:
                    break
                time.sleep(0.05)
        assert scores().get().leased_until > first


def test_a_claimed_task_goes_to_nobody_else_until_its_lease_lapses(patient, clock):
    stalled = queue.claim(scores())
    assert queue.claim(scores()) == []
    clock.shift(queue.LEASE)
    successor = queue.claim(scores())
    assert queue.finish(stalled) == []
    assert queue.finish(successor) == successor != []


def test_a_failure_does_not_put_off_an_entry_that_came_meanwhile(patient):
    claimed = queue.claim(scores())
    log_days(patient, "y")
    queue.fail(claimed, retry_in=timedelta(hours=1))
    assert queue.claim(scores()) == claimed


def test_a_save_marks_its_patient_as_due_in_one_query(patient):
    scoring.score_due()
    review.review_due()
    with CaptureQueriesContext(connection) as queries:
        writes.mark_changed(patient)
    assert sum("diary_task" in query["sql"] for query in queries) == 1
    assert sorted(patient.tasks.due().values_list("kind", flat=True)) == ["review", "score"]


def test_an_idle_sweep_only_reads(patient):
    def sweep():
        scoring.score_due()
        review.review_scored()
        recounts.recount_due()
        reminders.send_due()
        jobs.run_due(lambda job: "")
        uploads.run_due(uploads.work)
        recovery.recover()

    sweep()
    with CaptureQueriesContext(connection) as queries:
        sweep()
    # Inside a test's own transaction, another would show as SAVEPOINT.
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


def test_an_erasure_takes_the_patients_tasks_even_from_a_worker(patient, api):
    api.patch("preferences", reminder_time="20:00")
    claimed = queue.claim(scores())
    erasure.erase(patient.clinic, patient.reference)
    assert queue.finish(claimed) == []
    assert set(Task.objects.values_list("kind", flat=True)) == {"train"}
