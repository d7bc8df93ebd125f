import re
from datetime import timedelta

import pytest
from django.test import Client

from diary.models import Invitation, User
from diary.services import accounts
from tests.helpers import PASSWORD, make_clinic, make_staff, signed_in

JOIN = {"email": "New@Example.org", "password": "a new long phrase", "consent": "on"}


def link(secret):
    return f"/join/{secret}"


@pytest.fixture
def newcomer(clinic):
    return clinic.patients.create(reference="new", timezone="UTC")


def test_a_patient_joins_once_and_training_is_a_separate_consent(newcomer, client):
    secret = accounts.invite_patient(newcomer, None)
    assert secret not in str(Invitation.objects.values())
    assert client.post(link(secret), JOIN, follow=True).request["PATH_INFO"] == "/diary/"
    newcomer.refresh_from_db()
    assert (newcomer.user.email, newcomer.allows_training) == ("new@example.org", False)
    assert Client().post(link(secret), JOIN).status_code == 404


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"consent": ""}, "required"),
        ({"password": "short"}, "too short"),
        ({"email": "p1@north.example"}, "already uses"),
    ],
)
def test_a_refused_join_keeps_the_invitation(newcomer, patient, client, wrong, message):
    secret = accounts.invite_patient(newcomer, None)
    assert message in client.post(link(secret), JOIN | wrong).text
    assert client.post(link(secret), JOIN).status_code == 302


def test_an_invitation_expires(newcomer, client, clock):
    secret = accounts.invite_patient(newcomer, None)
    clock.shift(timedelta(days=15))
    assert client.get(link(secret)).status_code == 404


def test_a_new_link_replaces_a_patients_password_and_signs_out_their_devices(patient, api, client):
    client.post(link(accounts.invite_patient(patient, None)), JOIN)
    assert api.send("get", "days").status_code == 401
    assert client.get(api.root + "days").status_code == 200


def test_a_staff_invitation_never_opens_an_existing_account(clinic, client):
    colleague = make_staff(make_clinic("south"))
    url = link(accounts.invite_staff(clinic, colleague.email, "nurse"))
    assert "login" in client.post(url, {"name": "x", "password": "a new long phrase"}).url
    signed_in(colleague).post(url)
    assert User.objects.get(pk=colleague.pk).check_password(PASSWORD)
    assert clinic.memberships.get().role == "nurse"


def test_a_patients_account_cannot_become_staff(clinic, patient):
    url = link(accounts.invite_staff(clinic, patient.user.email, "nurse"))
    assert "belongs to a patient" in signed_in(patient.user).post(url).text
    assert not clinic.memberships.exists()


def test_password_reset_by_email(patient, client, inbox):
    client.post("/accounts/password/reset/", {"email": patient.user.email})
    (message,) = inbox
    url = re.search(r"/accounts/\S+", message.get_payload(decode=True).decode())[0]
    client.post(
        client.get(url).url, {"password1": "a new long phrase", "password2": "a new long phrase"}
    )
    assert User.objects.get(pk=patient.user_id).check_password("a new long phrase")
