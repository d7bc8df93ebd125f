from datetime import timedelta

import pytest

from clinic import clock as recovery
from clinic.prediction import scoring
from clinic.worklist import notifying, review
from diary.accounts import clinics
from diary.models import Job, Patient, Task
from diary.phone import reminders
from diary.record import summary
from diary.work import jobs
from tests.clinic.worklist.helpers import act, todo
from tests.diary.accounts.helpers import make_patient
from tests.diary.record.helpers import log_days
from tests.diary.work.helpers import deliver


def sweep(trained):
    recovery.recover()
    scoring.score_due()
    review.review_scored()
    notifying.notify_due()
    reminders.send_due()
    deliver()
    jobs.run_due(trained.append)


@pytest.mark.parametrize("ahead", [timedelta(60), timedelta(3), timedelta(hours=13)], ids=str)
def test_everything_recovers_from_a_clock_that_ran_ahead(patient, api, staff, inbox, clock, ahead):
    snoozed = make_patient(patient.clinic, "p2")
    clinics.change_patient(snoozed, None, authorised_until=patient.today())
    for day in range(5, 15):
        api.add("doses", at=f"2026-06-{day:02}T08:00Z", drug="Zomig")
    log_days(patient, "yn")
    api.patch("preferences", reminder_time="20:00", reminds_by_email=True)
    api.add("red-flags", at="2026-06-15T11:00:00Z", sign="fever")
    trained = []
    sweep(trained)
    act(staff, snoozed, "snoozed", snooze_days=1)

    clock.shift(ahead)
    sweep(trained)
    clock.shift(-ahead + timedelta(minutes=2))
    inbox.clear()
    for _ in range(2):
        sweep(trained)
        clock.shift(notifying.QUIET_FOR)

    assert (todo(patient), todo(snoozed)) == (["RED_FLAG", "OVERUSE"], [])
    assert str(summary.forecast(patient).date) == "2026-06-15"
    assert [message["To"] for message in inbox] == ["administrator@north.example"]
    clock.shift(timedelta(hours=8))
    sweep(trained)
    assert len(inbox.to(patient.user.email)) == 1
    trained.clear()
    clock.shift(timedelta(hours=17))
    sweep(trained)
    assert len(trained) == Job.objects.count()


def test_a_right_clock_changes_nothing(clinic, api, caplog):
    for zone in ("Pacific/Kiritimati", "America/Havana", "Asia/Kathmandu"):
        make_patient(clinic, zone[-5:], timezone=zone)
    api.patch("preferences", reminder_time="11:00")
    sweep([])
    before = list(Patient.objects.values()), list(Task.objects.values())
    recovery.recover()
    assert (list(Patient.objects.values()), list(Task.objects.values())) == before
    assert "clock" not in caplog.text


def test_a_day_stored_in_the_future_does_not_move_the_month(patient, api, clock):
    log_days(patient, "yy")
    clock.shift(timedelta(60))
    log_days(patient, "n")
    clock.shift(timedelta(-60))
    assert api.get("summary")["months"][-1]["headache"]["count"] == 2
