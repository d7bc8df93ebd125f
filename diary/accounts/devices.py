"""What an account is signed in on: browsers and API tokens."""

import json
import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth import HASH_SESSION_KEY
from django.db import transaction
from django.utils import timezone

from diary.accounts import access, events, sign_outs
from diary.accounts.audit_actions import Action
from diary.accounts.signin import credentials
from diary.models import ApiToken, Session, User

PATIENT_SIGN_IN = timedelta(days=365)
STAFF_TOKEN_LIFE = timedelta(days=30)

# By a mark in the User-Agent. The first match wins, since each also claims to be the later ones.
BROWSERS = {"Edg": "Edge", "Samsung": "Samsung Internet", "Firefox": "Firefox", "FxiOS": "Firefox"}
BROWSERS |= {"Chrome": "Chrome", "CriOS": "Chrome", "Safari": "Safari"}
SYSTEMS = {name: name for name in ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")}


def describe(user_agent: str) -> str:
    """Names a device, such as "iPhone · Safari": enough to tell it apart, and no more."""
    names = (
        next((name for mark, name in known.items() if mark in user_agent), "")
        for known in (SYSTEMS, BROWSERS)
    )
    return " · ".join(filter(None, names))


def sessions(user: User) -> list[tuple[Session, str]]:
    """Returns each signed-in browser with its description, the last used first."""
    rows = user.sessions.filter(expires_at__gt=timezone.now()).order_by("-used_at")
    return [
        (row, data.get("device", ""))
        for row in rows
        if credentials.is_current((data := json.loads(row.data))[HASH_SESSION_KEY], user)
    ]


def tokens(user: User) -> list[ApiToken]:
    rows = user.tokens.filter(expires_at__gt=timezone.now()).order_by("-pk")
    return [row for row in rows if credentials.is_current(row.password_hash, user)]


@transaction.atomic
def issue_token(user: User, name: str = "") -> tuple[str, ApiToken]:
    secret = secrets.token_urlsafe(32)
    life = PATIENT_SIGN_IN if access.is_patient(user) else STAFF_TOKEN_LIFE
    user.tokens.filter(expires_at__lt=timezone.now()).delete()
    events.log(Action.ACCOUNT_TOKEN, user, user, name=name)
    return secret, user.tokens.create(
        digest=credentials.digest(secret),
        password_hash=user.get_session_auth_hash(),
        name=name,
        expires_at=timezone.now() + life,
    )


@transaction.atomic
def revoke(device: Any) -> None:
    """Ends one session or token, at its owner's wish."""
    kind = "token" if isinstance(device, ApiToken) else "browser"
    events.log(Action.ACCOUNT_REVOKE, device.user, device.user, kind=kind)
    if isinstance(device, Session) and device.user:
        sign_outs.note(device.user, sessions=[device.digest])
    device.delete()


@transaction.atomic
def sign_out_everywhere(user: User, actor: Any) -> None:
    events.log(Action.ACCOUNT_SIGN_OUT_ALL, user, actor)
    end_all(user)


@transaction.atomic
def change_password(user: User, password: str, actor: Any) -> None:
    user.set_password(password)
    user.save(update_fields=["password"])
    sign_outs.note_all(user)
    events.log(Action.ACCOUNT_PASSWORD, user, actor)


@transaction.atomic
def turn_off_password(user: User) -> None:
    """Removes their password, and ends every sign-in, even one that awaits its second factor."""
    if user.has_usable_password():
        user.set_unusable_password()
        user.save(update_fields=["password"])
        end_all(user)
        events.log(Action.ACCOUNT_PASSWORD_OFF, user, user)


@transaction.atomic
def end_all(user: User) -> None:
    """Signs someone out everywhere on purpose, so that their phones also hide the diary."""
    sign_outs.note_all(user)
    user.sessions.all().delete()
    user.tokens.all().delete()
    user.push_subscriptions.all().delete()
