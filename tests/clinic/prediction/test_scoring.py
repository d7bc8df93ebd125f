from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from clinic.prediction import model_files, scoring, training
from diary.models import Job
from diary.record import summary
from diary.work import jobs, leases
from tests.helpers import exported, log_days, make_clinic, make_patient


@pytest.fixture
def clinic(clinic):
    """With one job, so that each run can be counted."""
    clinic.jobs.exclude(kind="recurrence").delete()
    return clinic


def forecast(patient):
    scoring.score_due()
    return summary.forecast(patient)


def test_a_small_clinic_gets_the_running_rate_named_as_such(patient, staff):
    log_days(patient, "yyyn")
    jobs.run_due(training.retrain)
    assert 0.5 < forecast(patient).probability < 0.75
    page = staff.get(f"/clinic/north/patients/{patient.pk}/").text
    assert "Own running rate" in page
    assert "Too little data" in page


def test_the_forecast_moves_with_entries_and_the_patients_midnight(patient, api, clock):
    api.sync(timezone="Asia/Tokyo")
    log_days(patient, "yn")
    assert str(forecast(patient).date) == "2026-06-15"
    clock.move_to(datetime(2026, 6, 15, 15, 1, tzinfo=UTC))
    assert summary.forecast(patient).status == "pending"
    assert exported("risks", patient.clinic) == []
    assert str(forecast(patient).date) == "2026-06-16"
    api.add("check-ins", date="2026-06-16", headache=True)
    assert str(forecast(patient).date) == "2026-06-17"


def test_silence_takes_the_risk_away(patient, staff, clock):
    log_days(patient, "yn", days_ago=14)
    assert forecast(patient).status == "ready"
    clock.shift(timedelta(1))
    assert forecast(patient).probability is None
    assert "No recent diary" in staff.get("/clinic/north/patients/").text


def test_an_entry_during_scoring_is_not_missed(patient, monkeypatch):
    log_days(patient, "yn")
    publish = scoring._publish

    def write_first(*arguments):
        monkeypatch.undo()
        log_days(patient, "y", days_ago=0)
        publish(*arguments)

    monkeypatch.setattr(scoring, "_publish", write_first)
    assert str(forecast(patient).date) == "2026-06-16"


def test_training_leaves_out_other_clinics_and_those_who_declined(clinic, patient):
    log_days(patient, "yn")
    log_days(make_patient(clinic, "p2", allows_training=False), "yyy")
    log_days(make_patient(make_clinic("south"), "p3"), "nnnnn")
    jobs.run_due(training.retrain)
    assert clinic.model_versions.get(family="recurrence").rows == 2


def test_a_failing_job_backs_off_and_shows(clinic, staff, clock):
    for seconds in (0, 30, 31, 100, 21):
        clock.shift(seconds)
        jobs.run_due(lambda job: 1 / 0)
    assert Job.objects.get().failures == 3
    assert "ZeroDivisionError" in staff.get("/clinic/north/models").text


def test_a_dead_workers_job_is_taken_over_when_its_lease_ends(clinic, clock):
    def die(job):
        raise SystemExit

    with pytest.raises(SystemExit):
        jobs.run_due(die)
    ran = []
    jobs.run_due(ran.append)
    assert ran == []
    clock.shift(leases.LEASE)
    jobs.run_due(ran.append)
    assert len(ran) == 1


def test_a_job_that_kills_its_worker_is_given_up_until_it_is_asked_for(clinic, staff, clock):
    def die(job):
        attempts.append(job)
        raise SystemExit

    attempts = []
    for _ in range(6):
        with suppress(SystemExit):
            jobs.run_due(die)
        clock.shift(leases.LEASE)
    assert len(attempts) == 3
    page = staff.get("/clinic/north/models").text
    assert "has been given up" in page
    assert "The worker stopped" in page
    page = staff.post("/clinic/north/models", {"action": "retrain"}, follow=True).text
    assert "waiting for the worker" in page
    jobs.run_due(lambda job: "Trained.")
    assert "Trained. The next run" in staff.get("/clinic/north/models").text


def test_a_request_during_a_run_is_run_too(clinic):
    ran = []
    jobs.run_due(lambda job: ran.append(job) or len(ran) > 1 or jobs.request(clinic, "recurrence"))
    assert len(ran) == 2


def test_a_worker_that_stalls_past_its_lease_neither_doubles_the_work_nor_frees_the_job(
    clinic, patient, clock, monkeypatch
):
    log_days(patient, "yn")
    pack = model_files.pack

    def stall(model):
        monkeypatch.undo()
        clock.shift(leases.LEASE * 2)
        training.retrain(leases.claim(Job.objects.all()))  # The worker that takes over.
        return pack(model)

    monkeypatch.setattr(model_files, "pack", stall)
    jobs.run_due(training.retrain)
    assert clinic.model_versions.count() == 1
    assert Job.objects.get().is_running
