import re
from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from clinic.patients.chart import figures
from clinic.prediction import scoring
from clinic.worklist import review
from diary.accounts import clinics
from diary.models import AuditEvent
from tests.helpers import Api, hit6, log_days, make_patient, make_staff, signed_in

WORDING = {"prompts": "a\nb\nc\n\nd\ne\nf", "options": "1\n2\n3\n4\n5", "licensed": "on"}


def test_the_list_is_by_risk_and_searchable(clinic, staff):
    for reference, pattern in (("low", "nnn"), ("none", ""), ("high", "yyy")):
        log_days(make_patient(clinic, reference), pattern)
    scoring.score_due()
    assert re.findall(r">Patient (\w+)<", staff.get("/clinic/north/patients/").text) == [
        "high",
        "low",
        "none",
    ]
    assert re.findall(r">Patient (\w+)<", staff.get("/clinic/north/patients/?q=LO").text) == ["low"]


def test_filters_and_sorting(clinic, staff):
    me = clinic.memberships.get().user
    log_days(make_patient(clinic, "mine", clinician=me), "ynn")
    log_days(make_patient(clinic, "quiet"), "yyy", days_ago=10)
    make_patient(clinic, "gone", discharged_on=date(2026, 1, 1))
    review.review_due()
    expected = {
        "order=days": ["quiet", "mine"],
        "order=name": ["mine", "quiet"],
        "mine=on": ["mine"],
        "show=7": ["quiet"],
        "show=discharged": ["gone"],
        "q=gon": ["gone"],
        "order=nonsense&show=99&page=x": ["mine", "quiet"],
    }
    for query, references in expected.items():
        page = staff.get(f"/clinic/north/patients/?{query}").text
        assert re.findall(r">Patient (\w+)<", page) == references, query


def test_query_counts_are_the_same_for_2_patients_and_200(clinic, staff):
    counts = []
    for numbers in (range(2), range(2, 200)):
        for number in numbers:
            log_days(clinics.add_patient(clinic, f"p{number}"), "yn", days_ago=10)
        scoring.score_due()
        review.review_due()
        first = clinic.patients.earliest("pk").pk
        for path in (
            "",
            "patients/",
            "outcomes",
            f"patients/{first}/",
            f"patients/{first}/treatments",
        ):
            with CaptureQueriesContext(connection) as queries:
                assert staff.get(f"/clinic/north/{path}").status_code == 200
            counts.append(len(queries))
    assert counts[:5] == counts[5:]


def test_a_chart_escapes_text_labels_the_wording_and_is_audited(clinic, staff):
    patient = make_patient(clinic, "p9", name="<b>Bold</b>")
    Api(patient).add("questionnaires", **hit6("2026-06-01", [10] * 6))
    response = staff.get(f"/clinic/north/patients/{patient.pk}/")
    assert "&lt;b&gt;Bold" in response.text
    assert "not the official HIT-6 wording" in response.text
    assert response["Cache-Control"] == "no-store"
    assert AuditEvent.objects.filter(action="record.read", patient=patient).exists()
    assert "unofficial<" in staff.get("/clinic/north/patients/").text


def test_no_line_joins_two_wordings():
    scores = [
        {"date": n, "score": 50, "band": "", "wording_note": "", "wording": wording}
        for n, wording in enumerate("aaba")
    ]
    assert [trace["x"] for trace in figures.hit6(scores)["data"]] == [[0, 1], [2], [3]]


def test_a_taken_reference_is_a_field_error_that_keeps_what_was_typed(patient, staff):
    page = staff.post("/clinic/north/patients/new", {"reference": "p1", "name": "Typed"}).text
    assert "already has this reference" in page
    assert 'value="Typed"' in page


@pytest.mark.parametrize(
    ("change", "stored"), [({}, 1), ({"licensed": ""}, 0), ({"prompts": "only\ntwo"}, 0)]
)
def test_official_wording_needs_six_lines_and_a_licence(clinic, staff, change, stored):
    staff.post("/clinic/north/settings/wording/hit6", WORDING | change)
    assert clinic.wordings.count() == stored


def test_only_an_administrator_changes_settings(clinic):
    nurse = signed_in(make_staff(clinic, "nurse"))
    for path in ("settings", "settings/wording/hit6", "staff", "staff/1"):
        assert nurse.post(f"/clinic/north/{path}", WORDING).status_code == 403
