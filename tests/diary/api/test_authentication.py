from datetime import timedelta

import pytest
from rest_framework.test import APIClient

from tests.diary.accounts.helpers import PASSWORD

START = "2026-06-01T09:00:00+02:00"


def with_token(user):
    client = APIClient()
    reply = client.post("/api/v1/token", {"email": user.email.upper(), "password": PASSWORD})
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {reply.json()['token']}")
    assert client.get("/api/v1/me").json()["email"] == user.email
    return client


@pytest.mark.parametrize("ending", ["revoked", "new password", "expired"])
def test_a_token_works_until(patient, clock, ending):
    client = with_token(patient.user)
    if ending == "revoked":
        client.delete("/api/v1/token")
    elif ending == "expired":
        clock.shift(timedelta(days=366))
    else:
        patient.user.set_password("another phrase")
        patient.user.save()
    assert client.get("/api/v1/me").status_code == 401


def test_password_guessing_is_cut_off(patient):
    guess = {"email": patient.user.email, "password": "wrong"}
    statuses = [APIClient().post("/api/v1/token", guess).status_code for _ in range(7)]
    assert (statuses[0], statuses[-1]) == (401, 429)


def test_a_browser_needs_its_csrf_token(api):
    api.client.handler.enforce_csrf_checks = True
    assert api.send("post", "attacks", {"start": START}).status_code == 403
