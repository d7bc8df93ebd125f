import re

import pytest
from django.core.management import CommandError

from clinic.prediction import scoring
from deploy.demo.seed import real_diaries
from diary.models import Day, Forecast
from tests.commands import command, exported


@pytest.mark.slow
def test_the_133_real_diaries_from_file_to_dashboard(load, clinic, staff):
    text = real_diaries().read().decode()
    report = load(text, "--last-day", "2026-06-14")
    assert "Stored 4,151 days for 133 patients" in report
    assert "1 duplicate row: row 2853 repeats row 2852" in report
    assert "Stored 0 days" in load(text, "--last-day", "2026-06-14")
    assert len(exported("days", clinic)) == 4151

    assert "133 of 133 patients have a risk" in command("retrain", "--clinic", clinic.slug)
    risks = exported("risks", clinic)
    assert len(risks) == 133
    assert {(risk["date"], risk["model"]) for risk in risks} == {("2026-06-15", "ensemble")}
    assert all(forecast.reasons for forecast in Forecast.objects.all())
    auroc = re.search(r"AUROC (0\.\d+)", staff.get("/clinic/north/patients/").text)[1]
    assert 0.785 < float(auroc) < 0.81


def test_a_dry_run_stores_nothing(load, clinic):
    assert "Would store 1 day" in load("id,date,headache\n1,2026-01-01,no\n", "--dry-run")
    assert not clinic.patients.exists()


def test_another_last_day_is_refused_whole(load, clinic):
    load("id,time,headache\n1,0,no\n", "--last-day", "2026-06-01")
    with pytest.raises(CommandError, match="another date"):
        load("id,time,headache\n2,0,no\n1,0,no\n", "--last-day", "2026-06-02")
    assert (clinic.patients.count(), Day.objects.count()) == (1, 1)


def test_a_reference_that_lost_its_zeros_is_questioned(load):
    load("id,date,headache\n007,2026-01-01,no\n")
    with pytest.raises(CommandError, match="leading zeros"):
        load("id,date,headache\n7,2026-01-02,no\n")


def test_an_import_never_overwrites_the_patients_own_answer(load, api):
    api.add("check-ins", date="2026-06-01", headache=True)
    report = load("date,headache\n2026-06-01,no\n2026-06-02,no\n", "--patient", "p1")
    assert "1 with a different headache answer" in report
    assert api.days() == {"2026-06-01": True, "2026-06-02": False}


def test_a_list_of_headache_days_gives_no_risk(load):
    assert "lists attacks" in load("id,date,headache\n1,2026-06-01,yes\n1,2026-06-14,yes\n")
    scoring.score_due()
    assert Forecast.objects.get().status == "attacks_only"


def test_simulated_rows_cannot_join_a_real_clinic(load):
    with pytest.raises(CommandError, match="simulated"):
        load("id,date,headache,simulated\n1,2026-01-01,no,yes\n")
