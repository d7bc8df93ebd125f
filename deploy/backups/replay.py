"""Repeats, on a restored database, what the ledger says was done after its backup."""

import json
import secrets
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from django.db import transaction

from clinic.administration import staff
from clinic.models import FhirToken
from clinic.patients import erasure
from diary.accounts import clinics, devices, ledger, second_factor
from diary.accounts.ledger import Act, Entry
from diary.models import ApiToken, Clinic, Membership, Patient, User


@dataclass
class Replay:
    """What the ledgers hold from after a backup, and what came of repeating it."""

    has_ledger: bool = False  # Whether one was being kept when the backup was made.
    entries: list[Entry] = field(default_factory=list)  # Oldest first.
    repeated: Counter[str] = field(default_factory=Counter)  # Those that applied, by act.
    need_passwords: list[str] = field(default_factory=list)


def read(paths: Iterable[Path], *, made_at: datetime) -> Replay:
    """Reads the entries made after a backup, and keeps the last on each matter."""
    entries: list[Entry] = []
    for path in paths:
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, KeyError, TypeError):  # A crash can cut a line short.
                entry = json.loads(line)
                entries.append(entry | {"at": datetime.fromisoformat(entry["at"])})
    subjects = ("act", "clinic", "patient", "reference", "account")
    later = sorted((entry for entry in entries if entry["at"] > made_at), key=lambda e: e["at"])
    return Replay(
        has_ledger={"at": made_at, "act": Act.BACKUP} in entries,
        entries=list({tuple(map(entry.get, subjects)): entry for entry in later}.values()),
    )


@transaction.atomic
def repeat(replay: Replay) -> None:
    """Repeats each entry that still applies, and ends every token."""
    ApiToken.objects.all().delete()
    FhirToken.objects.all().delete()
    staff_accounts = {ledger.account_name(user): user for user in User.objects.filter(patient=None)}
    reset = []
    for entry in replay.entries:
        name = entry.get("account", "")
        is_uid = "-" in name  # A patient's. Staff are named by a digest.
        user = (
            User.objects.filter(patient__uid=name).first() if is_uid else staff_accounts.get(name)
        )
        if _repeat(entry, user):
            replay.repeated[entry["act"]] += 1
            if user and entry["act"] == Act.PASSWORD:
                reset.append(user.pk)
    people = User.objects.filter(pk__in=reset).values_list("patient__reference", "email")
    replay.need_passwords = [
        f"patient {reference}" if reference else email for reference, email in people
    ]


def _repeat(entry: Entry, user: User | None) -> bool:
    patient = Patient.objects.filter(uid=uid).first() if (uid := entry.get("patient")) else None
    clinic = Clinic.objects.filter(slug=entry.get("clinic", "")).first()
    may_train = patient and patient.allows_training is not False
    match entry["act"]:
        case Act.ERASURE if clinic and (reference := _erased(clinic, patient, entry["reference"])):
            erasure.erase(clinic, reference)
        case Act.CONSENT if patient and may_train and not entry["allows"]:
            clinics.change_patient(patient, None, allows_training=False)
        case Act.ROLE if member := Membership.objects.filter(user=user, clinic=clinic).first():
            staff.set_role(member, entry["role"], None)
        case Act.PASSWORD if user and ledger.password_digest(user) != entry["password"]:
            # The new one is not known here. One that nobody knows can be reset, unlike none.
            if user.has_usable_password():
                devices.change_password(user, secrets.token_urlsafe(), None)
        case Act.SECOND_FACTOR if user:
            second_factor.reset(user)
        case Act.RECOVERY_CODE if user:
            second_factor.end_recovery_codes(user)
        case Act.SIGN_OUT if user:
            devices.end_all(user)  # So that a lost phone still hides its diary.
        case _:
            return False
    return True


def _erased(clinic: Clinic, patient: Patient | None, digest: str) -> str | None:
    """Finds the reference to erase, even of someone known only from imported cases or cycles."""
    if patient:
        return patient.reference
    known = {
        *clinic.cases.filter(patient=None).values_list("reference", flat=True),
        *clinic.past_cycles.values_list("reference", flat=True),
    }
    return next((name for name in known if ledger.reference_digest(name) == digest), None)
