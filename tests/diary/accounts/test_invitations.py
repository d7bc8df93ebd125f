from datetime import timedelta

import pytest
from django.test import Client

from diary.accounts import clinics, invitations, recovery
from diary.models import Invitation, User
from tests.diary.accounts.helpers import (
    PASSWORD,
    make_clinic,
    make_staff,
    signed_in,
)

JOIN = {"email": "New@Example.org", "password": "a new long phrase", "consent": "on"}


def with_code(patient, maker=None):
    """A link to an existing account, and the form that goes with its code."""
    maker = maker or make_staff(patient.clinic, "nurse")
    url = link(invitations.invite_patient(patient, maker))
    return url, JOIN | {"code": recovery.issue_code(patient, by=make_staff(patient.clinic))}


def link(secret):
    return f"/join/{secret}"


@pytest.fixture
def newcomer(clinic):
    return clinic.patients.create(reference="new", timezone="UTC")


def test_a_patient_joins_once_and_training_is_a_separate_consent(newcomer, client):
    secret = invitations.invite_patient(newcomer, None)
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
    secret = invitations.invite_patient(newcomer, None)
    assert message in client.post(link(secret), JOIN | wrong).text
    assert client.post(link(secret), JOIN).status_code == 302


def test_an_invitation_expires(newcomer, client, clock):
    secret = invitations.invite_patient(newcomer, None)
    clock.shift(timedelta(days=15))
    assert client.get(link(secret)).status_code == 404


def test_a_new_link_replaces_a_patients_password_and_signs_out_their_devices(patient, api, client):
    client.post(*with_code(patient))
    assert api.send("get", "days").status_code == 401
    assert client.get(api.root + "days").status_code == 200


def test_a_staff_invitation_never_opens_an_existing_account(clinic, client):
    colleague = make_staff(make_clinic("south"))
    url = link(invitations.invite_staff(clinic, colleague.email, "nurse"))
    assert "login" in client.post(url, {"name": "x", "password": "a new long phrase"}).url
    signed_in(colleague).post(url)
    assert User.objects.get(pk=colleague.pk).check_password(PASSWORD)
    assert clinic.memberships.get().role == "nurse"


def test_a_patients_account_cannot_become_staff(clinic, patient):
    url = link(invitations.invite_staff(clinic, patient.user.email, "nurse"))
    assert "belongs to a patient" in signed_in(patient.user).post(url).text
    assert not clinic.memberships.exists()


@pytest.mark.parametrize(
    ("who", "recorded", "ticked"),
    [("patient", False, "on"), ("patient", True, ""), ("newcomer", False, "on")],
)
def test_a_link_leaves_a_recorded_choice_alone(request, db, client, who, recorded, ticked):
    person = request.getfixturevalue(who)
    clinics.change_patient(person, None, allows_training=recorded)
    url, form = (
        with_code(person) if person.user else (link(invitations.invite_patient(person, None)), JOIN)
    )
    assert "allows_training" not in client.get(url).text
    assert client.post(url, form | {"allows_training": ticked}).status_code == 302
    person.refresh_from_db()
    assert person.allows_training is recorded


def test_a_patients_link_is_refused_in_a_staff_browser(patient, staff, client):
    url, form = with_code(patient)
    assert "This link is for the patient" in staff.post(url, form).text
    assert client.post(url, form).status_code == 302
