import io
import re

import pytest
from pypdf import PdfReader

from tests.clinic.worklist.helpers import act, todo

QUESTION = "Should I <b>double</b> the dose?"


@pytest.fixture
def chart(patient):
    return f"/clinic/north/patients/{patient.pk}/"


def mark_read(staff, chart, page):
    staff.post(chart + "notes/read", {"notes": re.search(r'name="notes" value="(.*?)"', page)[1]})


def test_a_note_is_unread_everywhere_until_marked_and_again_once_added_to(
    patient, api, staff, chart
):
    def marks():
        todo(patient)
        return [
            "1 unread note" in staff.get(chart).text,
            "1 patient has written notes" in staff.get("/clinic/north/").text,
            patient.label in staff.get("/clinic/north/patients/?show=unread").text,
            "(unread)" in staff.get(chart + "hand-over").text,
        ]

    api.add("check-ins", date="2026-02-01", notes=QUESTION)
    assert marks() == [True] * 4
    page = staff.get(chart).text
    assert "Should I &lt;b&gt;double" in page
    mark_read(staff, chart, page)
    assert marks() == [False] * 4
    assert "Should I &lt;b&gt;double" in staff.get(chart + "notes").text
    api.patch("check-ins/2026-02-01", notes=f"{QUESTION} I did.")
    mark_read(staff, chart, page)  # From a screen that did not show the addition.
    assert marks() == [True] * 4


def test_every_unread_note_is_on_the_chart_however_many(api, staff, chart):
    for day in range(1, 9):
        api.add("check-ins", date=f"2026-06-0{day}", notes=f"Day {day}.")
    api.add("attacks", start="2026-06-09T08:00Z", notes="Day 9.")
    assert staff.get(chart).text.count(">Unread<") == 9
    assert staff.get(chart + "hand-over").text.count("(unread)") == 9


@pytest.mark.parametrize("is_resolved", [False, True])
def test_the_hand_over_and_pdf_have_todays_flag_a_recent_stop_and_the_notes(
    patient, api, staff, chart, is_resolved
):
    stop = {"stopped_on": "2026-06-12", "stop_reason": "side_effects"}
    api.add("courses", drug="Topiramate", date="2026-03-01", **stop)
    api.add("red-flags", at="2026-06-15T11:00:00Z", sign="fever")
    api.add("check-ins", date="2026-06-14", notes="Tingling hands")
    if is_resolved:
        act(staff, patient, "resolved", patient.alerts.all(), note="Sent to hospital")

    def pdf(client):
        file = client.get(f"/api/v1/patients/{patient.pk}/summary.pdf").content
        return PdfReader(io.BytesIO(file)).pages[0].extract_text()

    own = pdf(api.client)
    for text in (staff.get(chart + "hand-over").text, pdf(staff), own):
        assert "Emergency. Fever with a stiff neck or a rash, at 11:00 on 15 Jun 2026" in text
        assert "Topiramate, on 12 Jun 2026 (side effects)" in text
        assert "Tingling hands" in text
        assert ("Sent to hospital" in text) == (is_resolved and text is not own)
