import re
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.test import Client
from django.urls import reverse

from diary.accounts import clinics, invitations, recovery
from diary.models import AuditEvent, Invitation, User
from tests.helpers import (
    PASSWORD,
    ask_for_reset,
    command,
    deliver,
    is_signed_in,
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


def test_password_reset_by_email(patient, client, inbox):
    ask_for_reset(patient.user.email)
    (message,) = inbox
    url = re.search(r"/accounts/\S+", message.get_payload(decode=True).decode())[0]
    client.post(
        client.get(url).url, {"password1": "a new long phrase", "password2": "a new long phrase"}
    )
    assert User.objects.get(pk=patient.user_id).check_password("a new long phrase")


@pytest.mark.parametrize(
    ("who", "recorded", "ticked"),
    [("patient", False, "on"), ("patient", True, ""), ("newcomer", False, "on")],
)
def test_a_link_leaves_a_recorded_choice_alone(request, client, who, recorded, ticked):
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


def test_a_failing_mail_server_reveals_no_account_and_loses_no_link(patient, client, inbox, clock):
    inbox.deferred.add(patient.user.email)
    known, unknown = (
        client.post("/accounts/password/reset/", {"email": email})
        for email in (patient.user.email, "nobody@example.org")
    )
    waiting = patient.user.notifications.get()
    assert (known.url, waiting.attempts) == (unknown.url, 0)  # The replies did not wait for it.
    assert "password/reset" not in waiting.message
    deliver()
    inbox.deferred.clear()
    clock.shift(timedelta(minutes=1))
    deliver()
    assert b"password/reset" in inbox[0].get_payload(decode=True)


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


def test_changepassword_is_audited(clinic, monkeypatch):
    nurse = make_staff(clinic, "nurse")
    typed = iter([JOIN["password"], "another", JOIN["password"], JOIN["password"]])
    monkeypatch.setattr("clinic.management.commands.changepassword.getpass", lambda _: next(typed))
    with pytest.raises(CommandError, match="differ"):
        command("changepassword", nurse.email)
    command("changepassword", nurse.email)
    assert User.objects.get().check_password(JOIN["password"])
    event = AuditEvent.objects.get(action="account.password")
    assert (event.actor, event.detail) == (None, {"user": nurse.pk})
