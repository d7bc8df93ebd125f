"""Hospital sign-in, against a mock provider on this machine."""

import runpy
import threading
from datetime import timedelta
from importlib.metadata import version

import pytest
import requests
from django.test import Client
from oidc_provider_mock import app, run_server_in_thread
from packaging.version import Version
from werkzeug.serving import make_server

from diary.accounts import invitations, second_factor
from diary.models import User
from tests.certificates import make_certificate
from tests.diary.accounts.helpers import (
    PASSWORD,
    ask_for_reset,
    code,
    is_signed_in,
    make_clinic,
    make_staff,
    sign_in,
    signed_in,
    with_app,
)

CODE = "/accounts/login/code"


@pytest.fixture(scope="module")
def issuer():
    if Version(version("oidc-provider-mock")) < Version("0.4") and Version(
        version("authlib")
    ) >= Version("1.10"):
        pytest.skip("This oidc-provider-mock needs an Authlib older than 1.10.")
    with run_server_in_thread() as server:
        yield f"http://localhost:{server.server_port}"


@pytest.fixture
def configure(issuer, settings, monkeypatch, clinic):
    """From the environment, as an operator would."""

    def apply(**changes):
        variables = {"ISSUER": issuer, "CLIENT_ID": "cephalog", "CLIENT_SECRET": "secret"}
        for name, value in (variables | changes).items():
            monkeypatch.setenv(f"CEPHALOG_OIDC_{name}", value)
        for name, value in runpy.run_path("deploy/settings/accounts.py").items():
            if name.startswith(("OIDC_", "SOCIALACCOUNT_")):
                setattr(settings, name, value)

    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    apply(SECOND_FACTOR="provider")
    return apply


@pytest.fixture
def arrive(issuer, configure):
    """Signs in at the provider. Gives the browser, and Cephalog's reply."""

    def as_person(email, subject="s1", **claims):
        claims = {"email": email, "email_verified": True, "name": "Sam"} | claims
        claims = {name: value for name, value in claims.items() if value is not None}
        requests.put(f"{issuer}/users/{subject}", json=claims).raise_for_status()
        client = Client()
        there = client.get("/accounts/oidc/?next=/clinic/north/models").url
        assert "prompt=login" in there
        assert "code_challenge=" in there
        back = requests.post(there, {"sub": subject}, allow_redirects=False).headers["Location"]
        assert Client().get(back).status_code == 401  # It works only in the browser that set out.
        return client, client.get(back)

    return as_person


def test_by_default_a_code_is_needed_as_well(arrive, configure, clinic):
    configure(SECOND_FACTOR="")
    user = make_staff(clinic)
    client, reply = arrive(user.email.upper())
    assert (reply.url, is_signed_in(client)) == (CODE, False)
    with_app(user)
    assert client.post(CODE, {"code": code()}).url == "/clinic/north/models"
    assert arrive(user.email)[1].url == CODE


def test_a_provider_trusted_with_the_second_factor_needs_the_code_once(arrive, clinic):
    user = make_staff(clinic)
    with_app(user)
    assert arrive(user.email)[1].url == CODE
    client, reply = arrive(user.email)
    client.post(reply.url, {"code": code()})
    assert is_signed_in(arrive("renamed@north.example")[0])


def test_invited_staff_join_and_cannot_get_a_password_by_email(arrive, clinic, inbox, settings):
    invitations.invite_staff(clinic, "new@example.org", "nurse")
    client, _ = arrive("new@example.org")
    assert is_signed_in(client)
    assert clinic.memberships.values_list("user__name", "role").get() == ("Sam", "nurse")
    assert not clinic.invitation_set.exists()
    settings.STAFF_NEED_SECOND_FACTOR = False
    ask_for_reset("new@example.org")
    assert inbox == []


@pytest.mark.parametrize(
    "who", ["stranger", "patient", "invited patient", "expired", "unverified", "removed", "reused"]
)
def test_nobody_else_gets_in(arrive, clinic, patient, clock, who):
    email, claims = make_staff(clinic).email, {}
    if who in ("removed", "reused"):
        assert is_signed_in(arrive(email)[0])
    match who:
        case "stranger" | "expired":
            email = "new@example.org"
        case "patient" | "invited patient":
            email = patient.user.email
        case "unverified":
            claims = {"email_verified": False}
        case "removed":
            clinic.memberships.all().delete()
        case "reused":
            claims = {"subject": "someone else"}
    if who in ("expired", "invited patient"):
        invitations.invite_staff(clinic, email, "nurse")
        clock.shift(timedelta(days=15 if who == "expired" else 0))
    client, reply = arrive(email, **claims)
    assert (reply.status_code, is_signed_in(client), User.objects.count()) == (403, False, 2)


@pytest.mark.parametrize(
    ("claims", "is_let_in"),
    [
        ({"xms_edov": True}, True),
        ({"xms_edov": "1"}, True),
        ({"xms_edov": "True"}, True),
        ({"xms_edov": "0"}, False),
        ({"xms_edov": False}, False),
        ({"xms_edov": True, "email_verified": False}, False),
        ({}, False),
    ],
)
def test_entra_vouches_for_an_address_by_its_domain(arrive, clinic, caplog, claims, is_let_in):
    client, _ = arrive(make_staff(clinic).email, **{"email_verified": None} | claims)
    assert is_signed_in(client) == is_let_in
    assert ("lack email_verified or xms_edov" in caplog.text) == (not claims)


def test_a_claim_that_the_operator_names_is_the_only_one_believed(arrive, configure, clinic):
    configure(SECOND_FACTOR="provider", VERIFIED_CLAIM="checked")
    email = make_staff(clinic).email
    assert not is_signed_in(arrive(email, xms_edov=True)[0])
    assert is_signed_in(arrive(email, checked="1")[0])


def test_an_account_with_no_address_is_told_so(arrive):
    assert "has no e-mail address" in arrive(None)[1].text


def test_a_provider_under_an_authority_in_the_systems_store_is_trusted(
    configure, clinic, client, tmp_path, monkeypatch
):
    certificate, email = make_certificate(tmp_path), make_staff(clinic).email
    server = make_server("127.0.0.1", 0, app(), True, ssl_context=certificate.server_context())
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    try:
        issuer, trusting = f"https://localhost:{server.port}", {"verify": certificate.file}
        configure(ISSUER=issuer, SECOND_FACTOR="provider")
        assert "could not prove" in client.get("/accounts/oidc/").text

        monkeypatch.setenv("SSL_CERT_FILE", certificate.file)  # Where OpenSSL finds the store.
        claims = {"email": email, "email_verified": True}
        requests.put(f"{issuer}/users/s1", json=claims, **trusting)
        there = client.get("/accounts/oidc/").url
        back = requests.post(there, {"sub": "s1"}, allow_redirects=False, **trusting)
        client.get(back.headers["Location"])
        assert is_signed_in(client)

        configure(ISSUER=f"https://127.0.0.1:{server.port}")  # Not the certificate's name.
        assert "could not prove" in client.get("/accounts/oidc/").text
    finally:
        server.shutdown()


def test_the_link_shows_only_when_set_up(db, client, request):
    assert "hospital" not in client.get("/accounts/login/").text
    assert client.get("/accounts/oidc/").status_code == 404
    request.getfixturevalue("configure")
    assert 'href="/accounts/oidc/?next=%2Fhome"' in client.get("/accounts/login/?next=/home").text


def test_a_provider_that_is_down_is_named(configure, client):
    with run_server_in_thread() as stopped:
        configure(ISSUER=f"http://localhost:{stopped.server_port}")
    stopped.server_close()
    assert "not answering" in client.get("/accounts/oidc/").text


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"CLIENT_ID": ""}, "CLIENT_ID must be set"),
        ({"ISSUER": "http://login.invalid"}, "must start with https"),
        ({"ISSUER": "https://login.microsoftonline.com/common/v2.0"}, "must name your tenant"),
        ({"SECOND_FACTOR": "no"}, "must be cephalog or provider"),
    ],
)
def test_a_wrong_setting_stops_the_start(configure, wrong, message):
    with pytest.raises(SystemExit, match=message):
        configure(**wrong)


def password_works(user):
    reply = Client().post("/accounts/login/", {"login": user.email, "password": PASSWORD})
    return reply.status_code == 302


@pytest.mark.parametrize("checker", ["provider", "cephalog"])
def test_hospital_sign_in_shuts_out_whoever_chose_an_unguarded_password(
    arrive, configure, clinic, checker
):
    configure(SECOND_FACTOR=checker)
    user = make_staff(clinic)
    at_the_qr_code, inside = sign_in(user), signed_in(user)
    assert at_the_qr_code.get(CODE).status_code == 200
    doctor, _ = arrive(user.email)
    assert at_the_qr_code.get(CODE).url == "/accounts/login/"
    assert not is_signed_in(inside)
    assert not password_works(user)
    assert is_signed_in(doctor) if checker == "provider" else "<code>" in doctor.get(CODE).text


def test_a_reset_leaves_hospital_staff_no_unguarded_password(arrive, clinic):
    user = make_staff(clinic)
    with_app(user)
    arrive(user.email)[0].post(CODE, {"code": code()})
    assert password_works(user)
    second_factor.reset(User.objects.get())
    assert not password_works(user)
    first, second = arrive(user.email)[0], arrive(user.email)[0]
    assert is_signed_in(first)
    assert is_signed_in(second)


def test_an_account_under_someone_elses_app_gains_nothing_until_it_is_reset(arrive, clinic):
    squatter = make_staff(make_clinic("south"))
    with_app(squatter)
    invitation = "/join/" + invitations.invite_staff(clinic, squatter.email, "clinician")
    arrive(squatter.email)[0].post(invitation)
    assert not clinic.memberships.exists()
    second_factor.reset(squatter)
    arrive(squatter.email)[0].post(invitation)
    assert clinic.memberships.exists()
    assert not password_works(squatter)
