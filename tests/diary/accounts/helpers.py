import base64
import time

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client
from rest_framework.test import APIClient

from diary.accounts import clinics, second_factor
from diary.models import User
from tests.diary.work.helpers import deliver

PASSWORD = "a long enough phrase"
TOTP_SECRET = "JBSWY3DPEHPK3PXP"


def make_clinic(slug, **settings):
    return clinics.create_clinic(slug, slug.title(), **settings)


def make_user(email):
    user = User(email=email)
    user.set_password(PASSWORD)
    user.save()
    return user


def make_patient(clinic, reference, **details):
    user = make_user(f"{reference}@{clinic.slug}.example")
    return clinics.add_patient(clinic, reference, user=user, **details)


def make_staff(clinic, role="clinician"):
    user = make_user(f"{role}@{clinic.slug}.example")
    clinic.memberships.create(user=user, role=role)
    return user


def signed_in(user):
    client = APIClient()
    client.default_format = "multipart"
    client.force_login(user)
    return client


def code(secret=TOTP_SECRET):
    """What an authenticator app shows now."""
    app = TOTP(base64.b32decode(secret), 6, SHA1(), 30, enforce_key_length=False)
    return app.generate(time.time()).decode()


def with_app(user):
    """Gives them an authenticator app, and returns their recovery codes."""
    return second_factor.set_up(user, TOTP_SECRET, "")


def sign_in(user, **headers):
    """Through the real pages, unlike `signed_in`."""
    client = Client(headers=headers)
    reply = client.post("/accounts/login/", {"login": user.email, "password": PASSWORD})
    if reply.url == "/accounts/login/code" and second_factor.is_set_up(user):
        client.post(reply.url, {"code": code()})
    return client


def is_signed_in(client):
    return client.get("/api/v1/me").status_code == 200


def ask_for_reset(email):
    """Returns once any e-mail has gone."""
    Client().post("/accounts/password/reset/", {"email": email})
    deliver()
