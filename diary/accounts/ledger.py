"""A file of every erasure and every ending of access, which a restore repeats.

It is outside the database, so that it outlives one. It names people only by random identifiers
and digests, and holds nothing about their health.
"""

import json
import logging
import os
from datetime import datetime
from enum import StrEnum
from hashlib import sha256
from pathlib import Path
from typing import TypedDict

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from diary.models import Clinic, Patient, User

NAME = "ledger.jsonl"

logger = logging.getLogger(__name__)


class Act(StrEnum):
    ERASURE = "erasure"
    CONSENT = "consent"
    ROLE = "role"
    PASSWORD = "password"
    SECOND_FACTOR = "second factor"
    RECOVERY_CODE = "recovery code"
    SIGN_OUT = "sign-out"
    BACKUP = "backup"


class Entry(TypedDict, total=False):
    """One line of the ledger. Each has `at` and `act`, and whichever others its act needs."""

    at: datetime
    act: str
    clinic: str  # Its slug.
    patient: str | None  # Their `uid`.
    reference: str  # Its digest.
    account: str  # See `account_name`.
    allows: bool | None
    role: str | None
    password: str  # Its digest.


def path() -> Path:
    return Path(settings.BACKUP_DIR, NAME)


def start() -> None:
    """Makes the file if there is none."""
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path().touch(mode=0o600)


def note_backup(made_at: datetime) -> None:
    """Notes a backup, so that a restore can tell its ledger from an empty one, or another's."""
    _append(Entry(at=made_at, act=Act.BACKUP))


def note_erasure(clinic: Clinic, reference: str, patient: Patient | None) -> None:
    uid, digest = str(patient.uid) if patient else None, reference_digest(reference)
    _note(Entry(act=Act.ERASURE, clinic=clinic.slug, patient=uid, reference=digest))


def note_consent(patient: Patient) -> None:
    _note(Entry(act=Act.CONSENT, patient=str(patient.uid), allows=patient.allows_training))


def note_role(user: User, clinic: Clinic, role: str | None) -> None:
    _note(Entry(act=Act.ROLE, account=account_name(user), clinic=clinic.slug, role=role))


def note_password(user: User) -> None:
    _note(Entry(act=Act.PASSWORD, account=account_name(user), password=password_digest(user)))


def note_account(act: Act, user: User) -> None:
    _note(Entry(act=act, account=account_name(user)))


def account_name(user: User) -> str:
    """Names an account. A patient's is their `uid`, since an address's digest could be tested."""
    uid = Patient.objects.filter(user=user).values_list("uid", flat=True).first()
    return str(uid) if uid else sha256(user.email.encode()).hexdigest()


def password_digest(user: User) -> str:
    """Identifies a password's hash. Without its salt, no password can be tried on the result."""
    return sha256(user.password.encode()).hexdigest()[:16]


def reference_digest(reference: str) -> str:
    return salted_hmac("cephalog.ledger", reference.lower(), algorithm="sha256").hexdigest()


def _note(facts: Entry) -> None:
    # Timed after the commit, so whatever a backup lacks is later than that backup.
    transaction.on_commit(lambda: _append(Entry(at=timezone.now()) | facts))


def _append(entry: Entry) -> None:
    line = json.dumps(entry, default=datetime.isoformat)
    try:
        start()
        with path().open("a") as file:
            file.write(f"\n{line}")  # A line that a crash cut short stays apart.
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        logger.error("The ledger in CEPHALOG_BACKUP_DIR cannot be written: %s", error.strerror)
