import re
from datetime import timedelta

import pytest
from allauth.mfa.adapter import get_adapter
from allauth.mfa.models import Authenticator
from django.core.management import CommandError
from django.test import Client
from rest_framework.test import APIClient

from diary.accounts import invitations, second_factor
from diary.models import AuditEvent, Session
from tests.commands import command
from tests.diary.accounts.helpers import (
    PASSWORD,
    TOTP_SECRET,
    ask_for_reset,
    code,
    is_signed_in,
    make_clinic,
    make_staff,
    sign_in,
    with_app,
)

CODE = "/accounts/login/code"
NEW_PASSWORD = {"password1": "a new long phrase", "password2": "a new long phrase"}


@pytest.fixture
def nurse(clinic):
    return make_staff(clinic, "nurse")


def shown_secret(client, path=CODE):
    return re.search(r"<code>([A-Z2-7 ]+)<", client.get(path).text)[1].replace(" ", "")


def past_password(user):
    client = Client()
    assert client.post("/accounts/login/", {"login": user.email, "password": PASSWORD}).url == CODE
    return client


def passes(user, given):
    client = past_password(user)
    client.post(CODE, {"code": given})
    return is_signed_in(client)


def ask_for_token(user, **more):
    return APIClient().post("/api/v1/token", {"email": user.email, "password": PASSWORD, **more})


def account_events():
    events = AuditEvent.objects.filter(action__startswith="account.").order_by("pk")
    return [event.action.removeprefix("account.") for event in events]


def test_an_invitation_leads_to_setting_up_an_app_and_no_further(clinic, staff):
    link = "/join/" + invitations.invite_staff(clinic, "new@example.org", "nurse")
    assert staff.post(link, {"name": "New", "password": PASSWORD}).url == CODE
    secret = shown_secret(staff)
    assert "code is wrong" in staff.post(CODE, {"new_code": "12345"}).text
    assert not is_signed_in(staff)
    assert shown_secret(staff) == secret
    assert secret not in str(Session.objects.values())

    recovery = re.findall(r"<code>(\d{8})<", staff.post(CODE, {"new_code": code(secret)}).text)
    assert len(recovery) == 10
    assert staff.get("/api/v1/me").json()["email"] == "new@example.org"
    assert secret not in str(Authenticator.objects.values())
    assert account_events() == ["factor_set", "sign_in"]


def test_a_code_and_a_recovery_code_each_work_once(nurse):
    for given in (with_app(nurse)[0], code()):
        assert [passes(nurse, given), passes(nurse, given)] == [True, False]
    assert account_events()[1:4] == ["recovery_code", "sign_in", "sign_in_failed"]


def test_factors_stored_by_release_0_1_0_still_work_once(nurse):
    encrypt = get_adapter().encrypt
    Authenticator.objects.create(user=nurse, type="totp", data={"secret": encrypt(TOTP_SECRET)})
    seeded = {"seed": encrypt("5eed" * 20), "used_mask": 0b01}
    Authenticator.objects.create(user=nurse, type="recovery_codes", data=seeded)
    used, unused = "91193544", "68468927"
    tries = [used, unused, unused, code(), code()]
    assert [passes(nurse, given) for given in tries] == [False, True, False, True, False]


def test_the_code_that_set_an_app_up_is_used_up_however_it_was_spaced(nurse, clock):
    client = past_password(nurse)
    first = code(shown_secret(client))
    page = client.post(CODE, {"new_code": f"{first[:3]} {first[3:]}"}).text
    recovery = re.findall(r"<code>(\d{8})<", page)[0]
    assert not passes(nurse, first)
    assert passes(nurse, f"{recovery[:4]}-{recovery[4:]}")


@pytest.mark.parametrize("sent", [{}, {"code": ""}, {"new_code": "123456"}, {"code": "é\0"}])
def test_nothing_else_passes_for_a_code(nurse, sent):
    with_app(nurse)
    client = past_password(nurse)
    assert client.post(CODE, sent).status_code == 200
    assert not is_signed_in(client)


def test_guessing_codes_is_cut_off_on_the_page_and_the_api_together(nurse, clock):
    with_app(nurse)
    assert not any(passes(nurse, "0") for _ in range(3))
    assert [ask_for_token(nurse, code="0").status_code for _ in range(3)] == [401, 401, 429]
    assert not passes(nurse, code())
    clock.shift(timedelta(minutes=6))
    assert passes(nurse, code())


def test_a_staff_token_needs_a_code(nurse):
    assert "set up your authenticator" in ask_for_token(nurse).json()["detail"]
    with_app(nurse)
    assert "Also send `code`" in ask_for_token(nurse).json()["detail"]
    assert ask_for_token(nurse, code=code()).status_code == 201


def test_a_token_from_the_account_page_needs_a_code(nurse):
    recovery = with_app(nurse)
    desk = sign_in(nurse)
    desk.post("/accounts/tokens/new", {"name": "Audit", "code": "0"})
    assert not nurse.tokens.exists()
    page = desk.post("/accounts/tokens/new", {"name": "Audit", "code": recovery[0]}).text
    secret = re.search(r'readonly value="(.+?)"', page)[1]
    assert is_signed_in(Client(headers={"Authorization": f"Bearer {secret}"}))


def test_a_password_reset_is_no_way_round(nurse, client, inbox):
    ask_for_reset(nurse.email)
    assert inbox == []  # With no app yet, the mailbox would be enough for both factors.
    with_app(nurse)
    ask_for_reset(nurse.email)
    link = re.search(r"/accounts/\S+", inbox[0].get_payload(decode=True).decode())[0]
    client.post(client.get(link).url, NEW_PASSWORD)
    credentials = {"login": nurse.email, "password": NEW_PASSWORD["password1"]}
    assert client.post("/accounts/login/", credentials).url == CODE
    assert not is_signed_in(client)


def test_moving_to_a_new_app_needs_the_old_one(nurse, clock):
    recovery = with_app(nurse)
    desk, path = sign_in(nurse), "/accounts/authenticator"
    secret = shown_secret(desk, path)
    assert "Incorrect code" in desk.post(path, {"new_code": code(secret), "code": "0"}).text
    assert "recovery codes" in desk.post(path, {"new_code": code(secret), "code": recovery[0]}).text
    clock.shift(timedelta(minutes=2))
    tries = [code(TOTP_SECRET), recovery[1], code(secret)]
    assert [passes(nurse, given) for given in tries] == [False, False, True]


def test_an_administrator_resets_only_their_own_clinics_staff(nurse, staff):
    with_app(nurse)
    desk = sign_in(nurse)
    path = f"/clinic/north/staff/{nurse.memberships.get().pk}/second-factor"
    elsewhere = make_clinic("south").memberships.create(user=nurse, role="nurse")
    assert "also works at another clinic" in staff.post(path, follow=True).text
    assert second_factor.is_set_up(nurse)
    elsewhere.delete()
    staff.post(path)
    assert not is_signed_in(desk)
    assert shown_secret(past_password(nurse))
    assert AuditEvent.objects.get(action="account.factor_reset").detail == {"user": nurse.pk}


def test_the_command_line_resets_after_the_secret_key_is_lost(nurse, patient, settings):
    with_app(nurse)
    settings.SECRET_KEY = "another key"
    assert "secret key has changed" in past_password(nurse).post(CODE, {"code": code()}).text
    command("reset_second_factor", nurse.email.upper())
    assert shown_secret(past_password(nurse))
    with pytest.raises(CommandError, match="No member of staff"):
        command("reset_second_factor", patient.user.email)


def test_when_optional_it_still_binds_those_who_have_it(nurse, settings):
    settings.STAFF_NEED_SECOND_FACTOR = False
    assert is_signed_in(sign_in(nurse))
    with_app(nurse)
    assert not is_signed_in(past_password(nurse))
