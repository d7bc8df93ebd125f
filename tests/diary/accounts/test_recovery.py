import re
from datetime import timedelta

import pytest
from django.test import Client

from diary.accounts import invitations
from diary.models import User
from tests.diary.accounts.helpers import (
    ask_for_reset,
    is_signed_in,
    make_clinic,
    make_staff,
    signed_in,
    with_app,
)
from tests.diary.work.helpers import deliver

NEW = {"email": "new@example.org", "password": "a new long phrase"}


@pytest.fixture
def nurse(clinic):
    return make_staff(clinic, "nurse")


@pytest.fixture
def chart(patient):
    return f"/clinic/north/patients/{patient.pk}/"


def make_link(browser, chart):
    return re.search(r"/join/[\w-]+", browser.post(chart + "invite").text)[0]


def ask_for_code(browser, chart):
    page = browser.post(chart + "sign-in-code", follow=True).text
    return found[1] if (found := re.search(r'"figure">(\d{4} \d{4})<', page)) else page


def remove(staff, user):
    return staff.post(
        f"/clinic/north/staff/{user.memberships.get().pk}", {"remove": ""}, follow=True
    )


def test_one_member_of_staff_cannot_get_in_alone(patient, nurse, chart, client):
    link = make_link(signed_in(nurse), chart)
    assert "a colleague must give the code" in ask_for_code(signed_in(nurse), chart)
    for code in ("", "00000000"):
        assert client.post(link, NEW | {"code": code}).status_code == 200
    assert User.objects.get(pk=patient.user_id).email == "p1@north.example"


def test_a_link_and_a_colleagues_code_let_a_patient_in_and_the_old_address_is_told(
    patient, nurse, staff, chart, client, inbox
):
    link = make_link(signed_in(nurse), chart)
    assert "needs a code from you" in staff.get(chart + "edit").text
    assert client.post(link, NEW | {"code": ask_for_code(staff, chart)}).status_code == 302
    deliver()
    assert [message["To"] for message in inbox] == ["p1@north.example"]
    for page in (client.get("/diary/access"), staff.get("/clinic/north/audit")):
        assert all(text in page.text for text in (nurse.email, "p1@north.", "new@example.org"))


def test_the_code_cannot_be_guessed_or_used_with_a_later_link(nurse, staff, chart, client):
    link, code = make_link(signed_in(nurse), chart), ask_for_code(staff, chart)
    for guess in range(5):
        assert "code is wrong" in client.post(link, NEW | {"code": guess}).text
    assert "Ask your clinic for a code" in client.post(link, NEW | {"code": code}).text
    code, link = ask_for_code(staff, chart), make_link(signed_in(nurse), chart)
    assert "Ask your clinic for a code" in client.post(link, NEW | {"code": code}).text


def test_a_colleague_whom_one_has_just_invited_does_not_count(clinic, staff, chart, clock):
    administrator = clinic.memberships.get().user
    invitations.invite_staff(clinic, "nurse@north.example", "nurse", administrator)
    double = signed_in(make_staff(clinic, "nurse"))
    invitations.invite_staff(clinic, "clinician@north.example", "clinician", administrator)
    twin = signed_in(make_staff(clinic))
    for maker, confirmer in ((staff, double), (twin, double), (double, staff)):
        make_link(maker, chart)
        assert "do not count as two people" in ask_for_code(confirmer, chart)
    clock.shift(timedelta(8))
    assert len(ask_for_code(staff, chart)) == 9


@pytest.mark.parametrize("leaver", ["maker", "confirmer"])
def test_whoever_helped_keeps_nothing_after_removal(
    patient, nurse, staff, chart, client, inbox, leaver
):
    helpers = {"maker": nurse, "confirmer": make_staff(patient.clinic)}
    link = make_link(signed_in(nurse), chart)
    client.post(link, NEW | {"code": ask_for_code(signed_in(helpers["confirmer"]), chart)})
    token = Client().post("/api/v1/token", NEW, "application/json").json()["token"]
    assert f"now locked: {patient.label}." in remove(staff, helpers.pop(leaver)).text

    assert not is_signed_in(client)
    assert not is_signed_in(Client(headers={"Authorization": f"Bearer {token}"}))
    for email in (NEW["email"], "p1@north.example"):
        reply = Client().post("/api/v1/token", NEW | {"email": email}, "application/json")
        assert reply.status_code == 401
        ask_for_reset(email)
    assert inbox == []
    assert "locked out of the app" in staff.get(chart).text
    assert "now locked" not in remove(staff, *helpers.values()).text


def test_removal_names_but_leaves_alone_the_patients_whom_they_first_invited(
    clinic, nurse, staff, client
):
    newcomer = clinic.patients.create(reference="new", timezone="UTC")
    client.post(f"/join/{invitations.invite_patient(newcomer, nurse)}", NEW | {"consent": "on"})
    assert "Patient new (new@example.org)" in remove(staff, nurse).text
    assert is_signed_in(client)


def test_an_administrator_gives_staff_a_password_link_but_never_both_factors(nurse, staff, client):
    path = f"/clinic/north/staff/{nurse.memberships.get().pk}/"
    assert "has no authenticator app" in staff.post(path + "password", follow=True).text
    with_app(nurse)
    link = re.search(r"/accounts/password/reset/key/[\w-]+/", staff.post(path + "password").text)[0]
    assert "both of their factors" in staff.post(path + "second-factor", follow=True).text
    client.post(client.get(link).url, dict.fromkeys(("password1", "password2"), NEW["password"]))
    nurse.refresh_from_db()
    assert nurse.check_password(NEW["password"])
    assert not is_signed_in(client)

    make_clinic("south").memberships.create(user=nurse, role="nurse")
    assert "also works at another clinic" in staff.post(path + "password", follow=True).text


def test_a_password_link_ends_with_its_makers_removal(clinic, nurse, staff, client):
    with_app(nurse)
    leaver = make_staff(clinic)
    clinic.memberships.filter(user=leaver).update(role="administrator")
    page = signed_in(leaver).post(f"/clinic/north/staff/{nurse.memberships.get().pk}/password").text
    link = re.search(r"/accounts/password/reset/key/[\w-]+/", page)[0]
    assert Client().get(link).status_code == 302
    remove(staff, leaver)
    assert client.get(link).context["token_fail"]
