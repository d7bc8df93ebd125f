import re

import pytest

from diary.accounts import clinics
from diary.record import recounts
from tests.helpers import Api, exported, make_patient, make_staff, signed_in


def sheet(staff, patient):
    """The paper-diary form as a browser would send it back."""
    path = f"/clinic/north/patients/{patient.pk}/paper?month=2026-06"
    fields = {}
    for field in (field for form in staff.get(path).context["forms"] for field in form):
        if field.value() not in (None, False):
            fields[field.html_name] = fields[field.html_initial_name] = field.value()
    return lambda **changes: staff.post(
        path, fields | {f"2026-06-{name[1:3]}-{name[4:]}": value for name, value in changes.items()}
    )


def test_a_paper_diary_is_entered_corrected_and_never_doubled(patient, staff, api):
    send = sheet(staff, patient)
    for _ in range(2):
        send(d01_kind="migraine", d01_hours="6", d01_drugs="Imigran, aspirin", d02_kind="no")
    assert api.days("migraine") == {"2026-06-01": True, "2026-06-02": False}
    assert api.days("drug_classes")["2026-06-01"] == ["non_opioid", "triptan"]
    sheet(staff, patient)(d01_drugs="Aspirin", d02_kind="")
    assert api.days("drug_classes") == {"2026-06-01": ["non_opioid"]}
    assert [dose["time_known"] for dose in api.get("doses")] == [False]


def test_a_bad_row_saves_nothing_and_keeps_the_sheet(patient, staff, api):
    page = sheet(staff, patient)(
        d01_kind="no", d02_kind="headache", d02_intensity="11", d03_drugs="Zomig"
    )
    assert 'value="Zomig"' in page.text
    assert api.days() == {}


def test_a_sheet_leaves_alone_what_the_patient_logged_meanwhile(patient, staff, api):
    send = sheet(staff, patient)
    api.add("check-ins", date="2026-06-05", headache=True)
    send(d01_kind="no")
    assert api.days() == {"2026-06-01": False, "2026-06-05": True}


def test_a_paper_hit6(patient, staff, api):
    answers = {item["key"]: 10 for item in api.get("setup")["questionnaires"][0]["items"]}
    for pain in (6, 13):
        staff.post(
            f"/clinic/north/patients/{patient.pk}/paper/hit6",
            answers | {"date": "2026-06-01", "pain": pain},
        )
    assert [row["score"] for row in api.get("questionnaires")] == [63]


def test_staff_are_invited_promoted_and_removed(clinic, patient, staff, client, settings):
    settings.STAFF_NEED_SECOND_FACTOR = False
    link = re.search(
        r"/join/[\w-]+",
        staff.post("/clinic/north/staff", {"email": "n@example.org", "role": "nurse"}).text,
    )[0]
    client.post(link, {"name": "N", "password": "a long enough phrase"})
    path = f"/clinic/north/staff/{clinic.memberships.get(role='nurse').pk}"
    assert client.get("/clinic/north/settings").status_code == 403
    staff.post(path, {"role": "administrator"})
    assert client.get("/clinic/north/settings").status_code == 200
    staff.post(path, {"remove": ""})
    assert client.get("/clinic/north/").status_code == 302
    assert client.get(f"/api/v1/patients/{patient.pk}/days").status_code == 401


def test_the_last_administrator_stays(clinic, staff):
    path = f"/clinic/north/staff/{clinic.memberships.get().pk}"
    for change in ({"remove": ""}, {"role": "nurse"}):
        assert "needs an administrator" in staff.post(path, change, follow=True).text
    assert clinic.memberships.get().role == "administrator"


def test_a_nurse_cannot_confirm_a_diagnosis(clinic, patient):
    for role, stored in (("nurse", None), ("clinician", True)):
        signed_in(make_staff(clinic, role)).post(
            f"/clinic/north/patients/{patient.pk}/edit",
            {"reference": "p1", "chronic_migraine": "true"},
        )
        patient.refresh_from_db()
        assert patient.chronic_migraine is stored


def test_paper_medication_is_recognised_or_queried(patient, staff, api):
    assert "not in the list" in sheet(staff, patient)(d01_drugs="sumatripan").text
    sheet(staff, patient)(
        d01_drugs="ibuprofen x2", d02_kind="no", d02_drugs="none", d03_drugs="Fizz (other)"
    )
    assert list(api.days("drug_classes").values()) == [["non_opioid"], [], ["unknown"]]


def test_saving_details_keeps_what_a_colleague_entered_meanwhile(patient, staff):
    path = f"/clinic/north/patients/{patient.pk}/edit"
    staff.post(path, {"reference": "p1", "authorised_until": "2027-01-01"})
    staff.post(
        path,
        {
            "reference": "p1",
            "name": "José Álvarez",
            "authorised_until": "",
            "initial-authorised_until": "",
        },
    )
    patient.refresh_from_db()
    assert str(patient.authorised_until) == "2027-01-01"
    assert "José Álvarez" in staff.get("/clinic/north/patients/?q=ALVAREZ+josé").text


def test_a_new_migraine_rule_is_applied_in_turns_and_never_mixed_unsaid(clinic, staff, monkeypatch):
    monkeypatch.setattr(recounts, "RECOUNTS_A_SWEEP", 1)
    patients = [make_patient(clinic, name) for name in "abc"]
    for patient in patients:
        Api(patient).add("attacks", start="2026-06-01T09:00Z", end="2026-06-01T10:00Z")
        Api(patient).add("doses", at="2026-06-01T09:00Z", drug="Sumatriptan")

    def waiting():
        charts = (staff.get(f"/clinic/north/patients/{patient.pk}/") for patient in patients)
        return sum("waiting to be recounted" in chart.text for chart in charts)

    assert {day["migraine"] for day in exported("days", clinic)} == {"yes"}
    clinics.change_settings(clinic, None, migraine_rule="four_hours")
    assert waiting() == 3
    recounts.recount_due()
    assert waiting() == 2
    assert {day["migraine"] for day in exported("days", clinic)} == {"no"}
    assert waiting() == 0


@pytest.mark.parametrize(
    ("zone", "number"),
    [("Europe/Madrid", 112), ("Europe/London", 999), ("America/Chicago", 911), ("UTC", 112)],
)
def test_an_emergency_number_is_suggested_and_used_once_confirmed(clinic, api, staff, zone, number):
    clinics.change_settings(clinic, None, timezone=zone)
    assert f'required value="{number}"' in staff.get("/clinic/north/").text
    path = "/clinic/north/settings/emergency-number"
    assert "not saved" in staff.post(path, {"emergency_number": "call"}, follow=True).text
    assert api.get("setup")["emergency_number"] == ""
    assert (
        "Confirm the number" not in staff.post(path, {"emergency_number": number}, follow=True).text
    )
    assert api.get("setup")["emergency_number"] == str(number)
