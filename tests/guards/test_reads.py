"""Fails on a GET that does the worker's writes, or that hides that the worker is behind."""

import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from clinic import exports
from clinic.prediction import scoring
from clinic.worklist import findings, review
from diary.accounts import clinics
from tests.clinic.fhir.records import fill
from tests.diary.accounts.helpers import signed_in
from tests.guards.test_audit import paths

WRITTEN = re.compile(r'(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "?(\w+)')
A_READERS_OWN = {"diary_auditevent", "diary_session", "cache"}
PENDING = "may not match the figures"


def test_no_get_writes_more_than_the_audit_trail_and_sessions(clinic, patient, staff):
    fill(patient)
    clinics.change_settings(clinic, None, migraine_rule="four_hours")
    assert set(patient.tasks.due().values_list("kind", flat=True)) == {"score", "review", "recount"}
    downloads = [f"/clinic/north/export?format=json&kind={kind}" for kind in exports.KINDS]
    own, opened = signed_in(patient.user), 0
    for path in [*dict(paths(patient)).values(), *downloads]:
        for client in (staff, own):
            with CaptureQueriesContext(connection) as queries:
                response = client.get(path)
                response.getvalue()  # A download does its work as it is read.
            opened += response.status_code == 200
            written = {found[1] for query in queries if (found := WRITTEN.search(query["sql"]))}
            assert written <= A_READERS_OWN, path
    assert opened > 80


def test_with_the_worker_down_a_red_flag_shows_and_other_alerts_are_said_to_lag(
    patient, api, staff, monkeypatch
):
    def pages_with(text):
        return sum(text in staff.get(chart + tab).text for tab in ("", "hand-over"))

    chart = f"/clinic/north/patients/{patient.pk}/"
    for day in range(1, 13):
        api.add("doses", at=f"2026-06-{day:02}T08:00Z", drug="Zomig")
    api.add("red-flags", at="2026-06-15T11:00:00Z", sign="fever")
    assert [pages_with(text) for text in ("at 11:00", "Medication overuse", PENDING)] == [2, 0, 2]
    assert "at 11:00" in staff.get("/clinic/north/").text

    with monkeypatch.context() as broken:
        broken.setattr(findings, "in_diaries", lambda reviews: 1 / 0)
        review.review_due()
    assert pages_with(PENDING) == 2

    scoring.score_due()
    review.review_scored()
    assert [pages_with(text) for text in ("at 11:00", "Medication overuse", PENDING)] == [2, 2, 0]


def test_an_open_chart_hears_that_its_alerts_are_current_even_if_none_changed(patient, staff):
    stamp = f"/clinic/north/patients/{patient.pk}/stamp"
    before = staff.get(stamp).text
    review.review_due()
    assert staff.get(stamp).text != before
