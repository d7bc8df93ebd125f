"""Audit events in plain words. An action that is not listed shows under its own name."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from diary.models import AuditEvent, User

_BY_KIND = {
    "Reads": {
        "record.read": "Opened the record",
        "list.read": "Opened a list",
        "fhir.read": "Read the record over FHIR",
    },
    "Exports": {"export": "Exported data"},
    "Changes to records": {
        "record.write": "Wrote in the diary",
        "note.write": "Wrote a note",
        "note.read": "Marked the patient’s notes as read",
        "diagnosis.confirm": "Confirmed a diagnosis",
        "case.review": "Reviewed a case",
        "injection.write": "Saved an injection",
        "injection.delete": "Deleted an injection",
        "baseline.freeze": "Set a baseline",
        "baseline.record": "Saved baseline details",
        "baseline.delete": "Removed a baseline",
        "patient.create": "Added the patient",
        "patient.change": "Changed the patient’s details",
    },
    "Imports": {
        "import.upload": "Uploaded a file",
        "import": "Imported data",
        "import.undo": "Undid an import",
    },
    "Erasures": {"patient.erase": "Erased a patient"},
    "Accounts and access": {
        "patient.invite": "Invited the patient",
        "patient.join": "Joined the diary",
        "patient.recover": "Made a sign-in link, which was now used",
        "patient.confirm_link": "Gave the code for a sign-in link",
        "patient.lock": "Locked the account, as someone who helped recover it has left",
        "account.password_link": "Made a password link for a colleague",
        "staff.invite": "Invited a member of staff",
        "staff.uninvite": "Withdrew an invitation",
        "staff.join": "Joined the staff",
        "staff.role": "Changed a role, or removed someone",
        "fhir.grant": "Made a FHIR token",
        "fhir.revoke": "Revoked a FHIR token",
        "account.sign_in": "Signed in",
        "account.sign_in_failed": "A sign-in to this account failed",
        "account.sign_out_all": "Signed out every device",
        "account.password": "Changed a password",
        "account.password_off": "Had their password turned off, for hospital sign-in",
        "account.recovery_code": "Used a recovery code",
        "account.codes_ended": "Ended their recovery codes, as a restore had revived a used one",
        "account.factor_set": "Set up a second factor",
        "account.factor_reset": "Reset a second factor",
        "account.link": "Linked their hospital sign-in",
        "account.token": "Made an API token",
        "account.revoke": "Revoked a device or token",
        "account.push": "Turned on notifications on a device",
        "account.push_off": "Turned off notifications on a device",
    },
    "Settings and models": {
        "clinic.create": "Created the clinic",
        "clinic.settings": "Changed the settings",
        "clinic.wording": "Changed a questionnaire’s wording",
        "model.request": "Asked for retraining",
        "model.train": "Trained a model version",
        "model.serve": "Put a model version into use",
        "model.discard": "Discarded a damaged model file",
        "model.delete": "Deleted models after a refusal of training",
    },
}
OTHER = "Other"
KINDS = (*_BY_KIND, OTHER)
_KIND = {action: kind for kind, actions in _BY_KIND.items() for action in actions}
_WORDS = {action: text for actions in _BY_KIND.values() for action, text in actions.items()}
_PATH = re.compile(r"/(api|clinic)/[^/]+/(patients/\d+/)?(.*)")
_USERS = (
    "user",
    "clinician_id",
    "invited_by",
    "confirmed_by",
)  # Details that hold an account's id.
_REPLACED = ("earlier", "corrected", "history")


class Row(NamedTuple):
    event: AuditEvent
    at: datetime  # As the clinic's clock read.
    who: str
    what: str
    facts: str
    earlier: list[str]


def kind_of(action: str) -> str:
    return _KIND.get(action, "Accounts and access" if action.startswith("account.") else OTHER)


def rows(events: list[AuditEvent], timezone: str) -> list[Row]:
    ids = [pk for event in events for pk in _user_ids(event.detail)]
    names = {pk: user.label for pk, user in User.objects.in_bulk(ids).items()}
    return [
        Row(
            event,
            event.at.astimezone(ZoneInfo(timezone)).replace(tzinfo=None),
            _who(event),
            _WORDS.get(event.action) or _label(event.action).capitalize(),
            _text({k: v for k, v in event.detail.items() if v and k not in _REPLACED}, names),
            list(_earlier(event.detail, names)),
        )
        for event in events
    ]


def _who(event: AuditEvent) -> str:
    if event.actor is None:
        return "The server or its command line"
    if event.action == "fhir.read":
        return f"{event.actor.label}’s token"
    is_own = event.patient and event.patient.user_id == event.actor_id
    return "The patient" if is_own else event.actor.label


def _earlier(detail: Mapping[str, Any], names: Mapping[int, str]) -> Iterable[str]:
    if earlier := detail.get("earlier"):
        for part in earlier if isinstance(earlier, list) else [earlier]:
            yield f"Before — {_text(part, names)}"
    for case, code in (detail.get("corrected") or {}).items():
        yield f"Case {case} was {code}"
    for change in detail.get("history", []):
        key = (
            change["id"] if change["kind"] == "check_in" else change["id"][:8]
        )  # A date, or a UUID.
        entry = f"{_label(change['kind']).capitalize()} {key}"
        if earlier := change.get("earlier"):
            is_deletion = earlier == {"deleted": False}
            yield (
                f"{entry} was deleted"
                if is_deletion
                else f"{entry}, before — {_text(earlier, names)}"
            )
        if lost := change.get("conflicts"):
            yield f"{entry}: a later edit overruled {_text(lost, names)}"


def _user_ids(detail: Mapping[str, Any]) -> list[int]:
    parts = [part for part in (detail, detail.get("earlier")) if isinstance(part, dict)]
    return [part[key] for part in parts for key in _USERS if isinstance(part.get(key), int)]


def _text(value: Any, names: Mapping[int, str]) -> str:
    match value:
        case dict():
            return "; ".join(_pair(key, part, names) for key, part in sorted(value.items()))
        case list():
            return ", ".join(_text(part, names) for part in value) or "none"
        case bool():
            return "yes" if value else "no"
        case None | "":
            return "not given"
    return str(value)


def _pair(key: str, value: Any, names: Mapping[int, str]) -> str:
    if key == "path":
        return _place(value)
    text = _text(names.get(value, value) if key in _USERS and value else value, names)
    return f"{_label(key)}: ({text})" if isinstance(value, dict) else f"{_label(key)}: {text}"


def _place(path: str) -> str:
    if not (found := _PATH.fullmatch(path)):
        return path
    side, patient, rest = found.groups()
    name = rest.strip("/") or ("chart" if patient else "worklist")
    return f"{'API' if side == 'api' else 'page'}: {name}"


def _label(name: str) -> str:
    return name.removesuffix("_id").replace("_", " ").replace(".", ": ")
