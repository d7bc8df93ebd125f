"""What the server tells a phone about the diary that it holds, and who gets its key."""

import re

import pytest
from django.test import Client

from clinic.patients import erasure
from diary.accounts import clinics, devices, diary_cookie, invitations
from diary.models import Patient, Session, SignOut, User
from tests.diary.accounts.helpers import (
    PASSWORD,
    ask_for_reset,
    is_signed_in,
    make_clinic,
    make_patient,
    make_user,
    sign_in,
    signed_in,
)

NEW = {"password1": "a new long phrase", "password2": "a new long phrase"}


def post(client, path, **body):
    return client.post(f"/api/v1/device/{path}", body, content_type="application/json")


def opened(phone):
    """What the app keeps from a visit."""
    uid = phone.get("/api/v1/me").json()["patient"]["uid"]
    return {"uid": uid, "sign_in": phone.cookies[diary_cookie.name()].value}


def must_hide(held):
    return post(Client(), "lock", **held).json()["signed_out"]


def change_password(client):
    client.post("/accounts/password/change/", {"oldpassword": PASSWORD, **NEW})


def recover(patient):
    invitation = invitations.open_invitation(invitations.invite_patient(patient, None))
    invitations.recover(invitation, "new@example.org", PASSWORD)


ENDINGS = {
    "everywhere": lambda patient: devices.sign_out_everywhere(patient.user, None),
    "new password": lambda patient: change_password(sign_in(patient.user)),
    "recovery": recover,
    "erasure": lambda patient: erasure.erase(patient.clinic, patient.reference),
    "closed account": lambda patient: User.objects.filter(patient=patient).update(is_active=False),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("has_lapsed", [False, True])
def test_only_a_deliberate_sign_out_hides_a_diary(patient, clinic, ending, has_lapsed):
    held, others = (opened(sign_in(p.user)) for p in (patient, make_patient(clinic, "p2")))
    if has_lapsed:
        Session.objects.all().delete()
    assert not must_hide(held)
    ENDINGS[ending](patient)
    assert (must_hide(held), must_hide({"uid": held["uid"]})) == (True, True)
    assert not must_hide(others)
    assert post(Client(), "lock", **held).json()["erased"] == (ending == "erasure")


def test_a_reset_password_hides_a_diary(patient, inbox):
    held, browser = opened(sign_in(patient.user)), Client()
    ask_for_reset(patient.user.email)
    link = re.search(r"/accounts/\S+", inbox[0].get_payload(decode=True).decode())[0]
    browser.post(browser.get(link).url, NEW)
    assert must_hide(held)


def test_ending_one_device_spares_the_rest_and_later_sign_ins(patient):
    lost, laptop = opened(sign_in(patient.user)), sign_in(patient.user)
    laptop.post(f"/accounts/sessions/{Session.objects.earliest('pk').pk}/end")
    assert (must_hide(lost), must_hide(opened(laptop))) == (True, False)
    change_password(laptop)
    held = opened(laptop)
    Session.objects.all().delete()
    assert not must_hide(held)


def test_a_new_secret_key_is_a_lapse(patient, settings):
    phone = sign_in(patient.user)
    held = opened(phone)
    settings.SECRET_KEY = "another"
    assert (is_signed_in(phone), must_hide(held)) == (False, False)


@pytest.mark.parametrize("path", ["/diary/data", "/accounts/", "/api/v1/me"])
@pytest.mark.parametrize("is_dropped", [False, True])
def test_the_diary_cookie_ends_the_session_at_the_next_request(patient, path, is_dropped):
    phone = sign_in(patient.user)
    opened(phone)
    phone.cookies[diary_cookie.name()] = diary_cookie.ENDED
    if is_dropped:
        del phone.cookies[diary_cookie.name()]
    assert phone.get(path).status_code in (302, 401)
    assert not Session.objects.exists()
    phone.post("/accounts/login/", {"login": patient.user.email, "password": PASSWORD})
    assert is_signed_in(phone)


def test_a_program_that_sends_only_the_session_cookie_stays_signed_in(patient):
    program = sign_in(patient.user)
    for _ in range(3):
        del program.cookies[diary_cookie.name()]
        assert is_signed_in(program)


def test_only_the_owner_gets_a_locked_diarys_key(patient, clinic, staff):
    phone = sign_in(patient.user)
    for lock in (
        phone.get("/api/v1/me").json()["lock"],
        post(Client(), "lock", uid=str(patient.uid)).json()["lock"],
    ):
        ticket = lock["ticket"]
        assert post(phone, "unlock", ticket=ticket).json() == {"key": lock["key"], "record": "same"}
        assert [post(c, "unlock", ticket=ticket).status_code for c in (Client(), staff)] == [
            401,
            404,
        ]
    assert (
        post(signed_in(make_patient(clinic, "p2").user), "unlock", ticket=ticket).json()["key"]
        is None
    )
    assert post(phone, "unlock", ticket="é" + ticket).json()["key"] is None
    assert post(Client(), "lock", uid=str(patient.uid), sign_in="x").status_code == 400


@pytest.mark.parametrize(
    ("email", "slug", "reference", "name", "is_theirs"),
    [
        ("ann@example.org", "north", "7", "", True),
        ("ann@example.org", "north", "8", "ANN MULLER", True),
        ("new@example.org", "north", "7", "Ann Müller", True),
        ("ann@example.org", "north", "8", "Bo Müller", False),
        ("bo@example.org", "north", "7", "", False),
        ("bo@example.org", "north", "8", "Ann Müller", False),
        ("ann@example.org", "south", "7", "", False),
    ],
)
def test_a_lost_records_diary_goes_only_to_the_same_person(
    clinic, email, slug, reference, name, is_theirs
):
    ann = clinics.add_patient(clinic, "7", user=make_user("ann@example.org"), name="Ann Müller")
    ticket = signed_in(ann.user).get("/api/v1/me").json()["lock"]["ticket"]
    for model in (Patient, User, SignOut):  # As after a restore.
        model.objects.all().delete()
    home = clinic if slug == "north" else make_clinic(slug)
    joined = clinics.add_patient(home, reference, user=make_user(email), name=name)
    reply = post(signed_in(joined.user), "unlock", ticket=ticket).json()
    assert (bool(reply["key"]), reply["record"]) == (is_theirs, "lost" if is_theirs else None)


def test_an_earlier_record_opens_only_once_it_is_gone(clinic):
    old, new = (make_patient(clinic, reference, name="Ann") for reference in ("p1", "p2"))
    details = {"uid": str(old.uid), "email": new.user.email, "name": "Ann"}
    ticket = post(Client(), "lock", **details).json()["lock"]["ticket"]
    assert post(signed_in(new.user), "unlock", ticket=ticket).json()["key"] is None
    erasure.erase(clinic, "p1")
    assert post(signed_in(new.user), "unlock", ticket=ticket).json()["record"] == "erased"
