"""Requests that are too large or too frequent are refused before any work is done."""

import io
from datetime import timedelta

import pytest
from django.test import Client

from diary.accounts import devices
from diary.models import RequestCount
from tests.diary.accounts.helpers import make_patient, signed_in

OVER = 2_000_001


class Unreadable(io.BytesIO):
    def read(self, *size):
        pytest.fail("The body was read.")


def claim(client, path, length, **headers):
    """States a length, with a body that must not be touched."""
    environ = {"wsgi.input": Unreadable(), "CONTENT_TYPE": "application/x-www-form-urlencoded"}
    return client.generic("POST", path, headers=headers, CONTENT_LENGTH=str(length), **environ)


@pytest.mark.parametrize("path", ["/accounts/login/", "/api/v1/token", "/diary/data", "/fhir/"])
def test_an_oversized_body_is_never_read(db, path):
    visitor = Client(enforce_csrf_checks=True)
    visitor.get("/accounts/login/")  # With its cookie, the CSRF check would look in the body.
    assert "2,000,000 bytes" in claim(visitor, path, OVER).text
    page = claim(visitor, path, OVER, accept="text/html")
    assert (page.status_code, "That is too large" in page.text) == (413, True)


def test_each_interface_is_refused_in_its_own_form(db, client, clock, settings):
    settings.REQUESTS_PER_MINUTE = 1
    assert claim(client, "/fhir/", OVER).json()["issue"][0]["code"] == "too-long"
    assert client.get("/fhir/metadata").json()["issue"][0]["code"] == "throttled"
    assert "requests a minute" in client.get("/api/v1/me").json()["detail"]


def test_an_upload_page_takes_more_from_someone_signed_in(api):
    reply = api.client.post("/diary/data", {"file": io.BytesIO(b"x" * OVER)})
    assert reply.url.startswith("/diary/imports/")
    assert claim(api.client, "/diary/data", 2**31).status_code == 413


@pytest.mark.parametrize("depth", [300, 400_000])
def test_deep_nesting_is_a_bad_request(api, depth):
    body = '{"changes":' + "[" * depth + "]" * depth + "}"
    reply = api.client.post(api.root + "sync", body, content_type="application/json")
    assert reply.status_code == 400


def test_the_rate_limit_follows_a_person_across_processes(patient, clinic, clock, settings):
    settings.REQUESTS_PER_MINUTE = 90
    # Each client loads its own middleware, and so counts apart, as a web process does.
    bearer = {"Authorization": f"Bearer {devices.issue_token(patient.user)[0]}"}
    processes = [signed_in(patient.user), Client(headers=bearer)]
    replies = [client.get("/api/v1/patients") for _ in range(60) for client in processes]
    assert 90 <= sum(reply.status_code == 200 for reply in replies) <= 96
    assert replies[-1].status_code == 429
    assert signed_in(make_patient(clinic, "p2").user).get("/api/v1/me").status_code == 200
    clock.shift(timedelta(seconds=int(replies[-1]["Retry-After"])))
    assert processes[0].get("/api/v1/patients").status_code == 200


def test_visitors_are_limited_by_the_address_that_the_proxy_saw(db, clock, client, settings):
    settings.REQUESTS_PER_MINUTE, settings.PROXIES = 3, 1

    def status(forwarded):
        return client.get("/api/v1/me", headers={"X-Forwarded-For": forwarded}).status_code

    assert [status(f"192.0.2.{n}, 198.51.100.1") for n in range(4)] == [401, 401, 401, 429]
    assert "198.51" not in str(RequestCount.objects.values())
    clock.shift(timedelta(minutes=2))
    assert status("198.51.100.2") == 401
    assert RequestCount.objects.count() == 1


def test_an_ipv6_visitor_is_limited_with_their_whole_network(db, clock, client, settings):
    settings.REQUESTS_PER_MINUTE = 2
    addresses = ["2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8:0:1::1"]
    statuses = [client.get("/api/v1/me", REMOTE_ADDR=each).status_code for each in addresses]
    assert statuses == [401, 401, 429, 401]


@pytest.mark.parametrize("forwarded", ["192.0.2.1", "192.0.2.1:4711, 10.0.0.1", ""])
def test_sign_in_works_however_many_of_two_proxies_were_passed(db, client, settings, forwarded):
    settings.PROXIES = 2
    form = {"login": "nobody@example.org", "password": "wrong"}
    reply = client.post("/accounts/login/", form, headers={"X-Forwarded-For": forwarded})
    assert reply.status_code == 200
