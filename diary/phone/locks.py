"""Keys for a diary that waits on a phone for its owner.

The phone encrypts the diary, forgets the key, and keeps a ticket: the key and its owner, encrypted
under the server's secret key. Nothing is stored here, so a restore loses no key.
"""

import json
import secrets
from base64 import b64encode
from dataclasses import asdict, dataclass
from typing import Literal
from uuid import UUID

from cryptography.fernet import InvalidToken

from diary import encryption, search
from diary.accounts import sign_outs
from diary.models import Patient

PURPOSE = "locked-diary"


@dataclass(frozen=True)
class Owner:
    """Whose diary it is, as far as the phone knew."""

    uid: str
    email: str = ""
    clinic: str = ""
    reference: str = ""
    name: str = ""

    @classmethod
    def of(cls, patient: Patient, email: str) -> "Owner":
        return cls(str(patient.uid), email, patient.clinic.slug, patient.reference, patient.name)

    def is_same_person(self, other: "Owner") -> bool:
        """Says whether two of the e-mail address, the clinic's reference and the name agree.

        One is not enough: anyone can type an address, a restore frees references for other
        people, and names are shared. Any two include one that only staff can set.
        """
        pairs = (
            (self.email, other.email),
            (self.reference, other.reference if self.clinic == other.clinic else ""),
            (search.plain(self.name), search.plain(other.name)),
        )
        return sum(1 for ours, theirs in pairs if ours and ours.lower() == theirs.lower()) >= 2


@dataclass(frozen=True)
class Unlocked:
    key: str
    record: Literal["same", "lost", "erased"]  # The record that the diary was a copy of.


def new_lock(owner: Owner) -> dict[str, str]:
    """Returns a new AES key and its ticket. Anyone may ask, since it opens no earlier diary."""
    key = b64encode(secrets.token_bytes(32)).decode()
    ticket = encryption.cipher(PURPOSE).encrypt(json.dumps([key, asdict(owner)]).encode())
    return {"key": key, "ticket": ticket.decode()}


def unlock(ticket: str, *, asker: Owner) -> Unlocked | None:
    """Gives a ticket's key to its owner: under the same record, or a new one if that account is gone."""
    try:
        key, details = json.loads(encryption.cipher(PURPOSE).decrypt(ticket.encode()))
    except InvalidToken:
        return None
    owner = Owner(**details)
    if owner.uid == asker.uid:
        return Unlocked(key, "same")
    has_account = Patient.objects.filter(uid=owner.uid, user__isnull=False).exists()
    if has_account or not owner.is_same_person(asker):
        return None
    return Unlocked(key, "erased" if sign_outs.is_erased(UUID(owner.uid)) else "lost")
