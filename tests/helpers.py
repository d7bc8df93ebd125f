import csv
import io
import time
from datetime import timedelta
from uuid import uuid4

from allauth.mfa.totp.internal import auth as totp
from django.core.management import call_command
from django.test import Client
from rest_framework.test import APIClient

from clinic.treatments.rules import toxin
from clinic.worklist import review
from clinic.worklist.rules.findings import Reason
from diary.accounts import clinics, second_factor
from diary.models import CheckIn, User
from diary.record import writes
from diary.work import outbox

PASSWORD = "a long enough phrase"
TOTP_SECRET = "JBSWY3DPEHPK3PXP"
HIT6_KEYS = ("pain", "activities", "rest", "energy", "mood", "focus")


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
    return totp.format_hotp_value(totp.hotp_value(secret, int(time.time()) // 30))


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


def log_days(patient, pattern, days_ago=1):
    """`pattern` has y, n or . for each day, and its last falls `days_ago`."""
    last = patient.today() - timedelta(days_ago)
    days = {last - timedelta(n): mark for n, mark in enumerate(reversed(pattern)) if mark != "."}
    changes = [
        writes.Change(CheckIn, str(day), {"date": day, "headache": mark == "y"})
        for day, mark in days.items()
    ]
    writes.apply(patient, changes)


def hit6(date, points, wording="cephalog-1"):
    answers = dict(zip(HIT6_KEYS, points, strict=True))
    return {"date": date, "instrument": "hit6", "wording": wording, "answers": answers}


def change(kind, id=None, base=0, **data):
    return {"kind": kind, "base": base, "data": {"id": id or str(uuid4()), **data}}


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


def exported(kind, clinic):
    return list(csv.DictReader(io.StringIO(command("export", kind, "--clinic", clinic.slug))))


class Api:
    """One patient's API, as that patient unless another user is given."""

    def __init__(self, patient, user=None):
        self.client = signed_in(user or patient.user)
        self.root = f"/api/v1/patients/{patient.pk}/"

    def send(self, method, path, data=None):
        return getattr(self.client, method)(self.root + path, data, format="json")

    def _ok(self, method, path, data=None):
        response = self.send(method, path, data)
        assert response.status_code in (200, 201), response.content
        return response.json()

    def get(self, path):
        return self._ok("get", path)

    def add(self, path, **data):
        return self._ok("post", path, data)

    def patch(self, path, **data):
        return self._ok("patch", path, data)

    def sync(self, *changes, **batch):
        return self._ok("post", "sync", {"changes": changes, **batch})

    def days(self, field="headache"):
        return {day["date"]: day[field] for day in self.get("days")}


def inject(staff, patient, date, stored="new", **fields):
    units = {muscle: standard for muscle, (standard, _) in toxin.PREEMPT.items()}
    path = f"/clinic/{patient.clinic.slug}/patients/{patient.pk}/injections/{stored}"
    return staff.post(path, units | {"date": date, **fields})


def ask_for_reset(email):
    """Returns once any e-mail has gone."""
    Client().post("/accounts/password/reset/", {"email": email})
    deliver()


def deliver():
    """The worker's sweeps of the outbox."""
    outbox.send_due_mail()
    outbox.send_due_push()


def todo(patient):
    """The reasons on the to-do list, once the worker has caught up."""
    review.review_due()
    return [Reason(alert.reason).name for alert in patient.alerts.filter(holds=True, state="open")]


def act(staff, patient, state, items=None, **fields):
    """Presses a button on these items, or else on the patient's most urgent one."""
    items = items or patient.alerts.filter(holds=True)[:1]
    form = {"items": " ".join(f"{a.pk}:{a.version}" for a in items), "state": state}
    path = f"/clinic/{patient.clinic.slug}/patients/{patient.pk}/alerts"
    return staff.post(path, form | {"note": "Rang them.", **fields}, follow=True)
