import pytest

from diary.accounts import clinics
from tests.diary.accounts.helpers import make_staff, signed_in

WORDING = {"prompts": "a\nb\nc\n\nd\ne\nf", "options": "1\n2\n3\n4\n5", "licensed": "on"}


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
