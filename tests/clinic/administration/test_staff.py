import re

from django.urls import reverse

from diary.accounts import invitations
from tests.diary.accounts.helpers import (
    PASSWORD,
    is_signed_in,
    make_staff,
    signed_in,
)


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


def test_removed_staff_are_told_why_and_can_be_invited_back(clinic, client):
    nurse = make_staff(clinic, "nurse")
    clinic.memberships.all().delete()
    reason, login = "not on the staff", {"login": nurse.email, "password": PASSWORD}
    assert reason in client.post("/accounts/login/", login).text
    assert not is_signed_in(client)
    token = {"email": nurse.email, "password": PASSWORD}
    assert reason in client.post("/api/v1/token", token, "application/json").text
    invitations.invite_staff(clinic, nurse.email, "nurse")
    assert client.post("/accounts/login/", login).url == "/accounts/login/code"
    assert reason in signed_in(nurse).get("/home").text
    assert reason in signed_in(nurse).post(reverse("new-token"), {"name": "x"}).text
