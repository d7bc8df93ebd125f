"""How long a sign-in lasts, and each way to end it."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from deploy import settings as real_settings
from diary.accounts import devices, invitations
from diary.models import ApiToken, AuditEvent, Invitation, Session, User
from tests.diary.accounts.helpers import (
    PASSWORD,
    is_signed_in,
    make_patient,
    make_staff,
    sign_in,
    with_app,
)

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Safari/604.1"


@pytest.fixture
def nurse(clinic, settings):
    settings.SESSION_COOKIE_AGE = real_settings.SESSION_COOKIE_AGE
    settings.STAFF_IDLE_SECONDS = real_settings.STAFF_IDLE_SECONDS
    user = make_staff(clinic, "nurse")
    with_app(user)
    return user


def app(user):
    return Client(headers={"Authorization": f"Bearer {devices.issue_token(user, '<Watch>')[0]}"})


def test_a_patient_who_uses_the_diary_stays_signed_in(patient, nurse, clock):
    phone = sign_in(patient.user)
    for days, expected in ((0, True), (300, True), (300, True), (366, False)):
        clock.shift(timedelta(days))
        assert is_signed_in(phone) == expected


def test_busy_staff_stay_signed_in_for_one_shift(nurse, clock):
    desk, minutes = sign_in(nurse), 0
    while is_signed_in(desk) and minutes < 800:
        clock.shift(timedelta(minutes=14))
        minutes += 14
    assert minutes == 728


def test_an_open_page_does_not_keep_idle_staff_signed_in(nurse, patient, clock):
    desk, chart = sign_in(nurse), f"/clinic/north/patients/{patient.pk}/"
    unattended = {"X-Unattended": "1"}
    clock.shift(timedelta(minutes=14))
    assert desk.get(chart + "stamp", headers=unattended).status_code == 200
    assert desk.get(chart, headers=unattended).status_code == 200
    assert 50 < desk.get("/accounts/time-left", headers=unattended).json()["seconds"] <= 60
    clock.shift(timedelta(minutes=2))
    assert desk.get("/accounts/time-left").json() == {"seconds": 0}
    assert desk.get(chart).url.startswith("/accounts/login/")
    assert "You were signed out" in desk.get("/accounts/timed-out", follow=True).text


def test_staff_without_a_second_factor_time_out_too(nurse, clinic, clock, settings):
    settings.STAFF_NEED_SECOND_FACTOR = False
    desks = [sign_in(user) for user in [make_staff(clinic)] * 2]
    assert is_signed_in(desks[0])
    clock.shift(timedelta(minutes=16))
    assert not any(map(is_signed_in, desks))


def test_a_patient_sees_and_ends_each_device(patient, clinic):
    lost, laptop = sign_in(patient.user, user_agent=IPHONE), sign_in(patient.user)
    watch = app(patient.user)
    page = laptop.get("/accounts/").text
    assert "iPhone · Safari" in page
    assert "&lt;Watch&gt;" in page
    ends = [
        f"/accounts/sessions/{Session.objects.earliest('pk').pk}/end",
        f"/accounts/tokens/{ApiToken.objects.get().pk}/end",
    ]
    stranger = sign_in(make_patient(clinic, "p2").user)
    assert [stranger.post(path).status_code for path in ends] == [404, 404]
    laptop.post(ends[0])
    assert list(map(is_signed_in, (lost, watch, laptop))) == [False, True, True]
    laptop.post(ends[1])
    assert not is_signed_in(watch)


def test_a_new_password_ends_every_other_device(patient):
    here, others = sign_in(patient.user), [sign_in(patient.user), app(patient.user)]
    new = {"password1": "a new long phrase", "password2": "a new long phrase"}
    here.post("/accounts/password/change/", {"oldpassword": PASSWORD, **new})
    page = here.get("/accounts/").text
    assert "This device" in page
    assert page.count("/end") == 1
    assert not any(map(is_signed_in, others))
    assert AuditEvent.objects.filter(action="account.password", patient=patient).exists()


def test_staff_sign_a_patient_out_everywhere(patient, staff):
    signed_in = [sign_in(patient.user), app(patient.user)]
    patient.user.push_subscriptions.create(endpoint="https://push.invalid/1")
    staff.post(f"/clinic/north/patients/{patient.pk}/sign-out")
    assert not any(map(is_signed_in, signed_in))
    assert not patient.user.push_subscriptions.exists()
    assert AuditEvent.objects.get(action="account.sign_out_all").patient == patient


def test_removing_staff_ends_their_sessions_tokens_and_links(nurse, patient, staff, clinic):
    signed_in = [sign_in(nurse), app(nurse)]
    invitations.invite_patient(patient, nurse)
    invitations.invite_staff(clinic, "kept@example.org", "nurse")
    assert all(map(is_signed_in, signed_in))
    staff.post(f"/clinic/north/staff/{nurse.memberships.get().pk}", {"remove": ""})
    assert not any(map(is_signed_in, signed_in))
    assert Invitation.objects.get().email == "kept@example.org"


def test_a_closed_account_is_signed_out(patient):
    signed_in = [sign_in(patient.user), app(patient.user)]
    assert all(map(is_signed_in, signed_in))
    User.objects.update(is_active=False)
    assert not any(map(is_signed_in, signed_in))


def test_the_database_holds_no_cookie_or_token(patient):
    cookie = sign_in(patient.user).cookies["sessionid"].value
    assert cookie not in str(Session.objects.values())
    assert devices.issue_token(patient.user)[0] not in str(ApiToken.objects.values())


@pytest.mark.parametrize("open_with", [sign_in, app])
def test_knowing_and_limiting_a_patient_takes_one_read(patient, settings, open_with):
    settings.REQUESTS_PER_MINUTE = real_settings.REQUESTS_PER_MINUTE
    client = open_with(patient.user)
    with CaptureQueriesContext(connection) as queries:
        assert client.get("/api/v1/patients").status_code == 200
    assert [query["sql"].split()[0] for query in queries] == ["SELECT", "SELECT"]  # And the list.


def test_a_wrong_password_is_audited_without_what_was_typed(patient, client):
    client.post("/accounts/login/", {"login": patient.user.email.upper(), "password": "a guess"})
    event = AuditEvent.objects.get(action="account.sign_in_failed")
    assert (event.patient, event.detail) == (patient, {"wrong": "password"})
