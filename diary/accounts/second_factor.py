"""An authenticator app and its recovery codes, kept by django-allauth."""

import re
import unicodedata
from typing import Any

import pyotp
from allauth.mfa.adapter import get_adapter
from allauth.mfa.base.forms import AuthenticateForm
from allauth.mfa.models import Authenticator
from cryptography.fernet import InvalidToken
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from diary.accounts import access, devices, events
from diary.accounts.audit_actions import Action
from diary.models import Clinic, User

RECOVERY_CODES, RECOVERY_CODE_DIGITS = 10, 8


def is_required(user: User) -> bool:
    return settings.STAFF_NEED_SECOND_FACTOR and not access.is_patient(user)


def is_set_up(user: User) -> bool:
    return Authenticator.objects.filter(user=user).exists()


def holders(clinic: Clinic) -> set[int]:
    """Returns the ids of the staff who have set one up."""
    found = Authenticator.objects.filter(user__memberships__clinic=clinic)
    return set(found.values_list("user", flat=True))


def is_current_code(secret: str, code: str) -> bool:
    """Says whether an app with this secret shows the code now."""
    return pyotp.TOTP(secret).verify(_plain(code), valid_window=settings.MFA_TOTP_TOLERANCE)


def check(user: User, code: str) -> None:
    """Uses up a code, or raises ValidationError. Wrong ones count towards the sign-in limit."""
    form = AuthenticateForm({"code": _plain(code)}, user=user)
    try:
        errors = form.errors.as_data()
    except InvalidToken:
        raise ValidationError(
            _("This service’s secret key has changed. Ask to have your second factor reset.")
        ) from None
    if errors:
        if errors["code"][0].code == "incorrect_code":
            events.log(Action.ACCOUNT_SIGN_IN_FAILED, user, user, wrong="code")
        raise errors["code"][0]
    if form.authenticator.type == Authenticator.Type.RECOVERY_CODES:
        events.log(Action.ACCOUNT_RECOVERY_CODE, user, user)


@transaction.atomic
def set_up(user: User, secret: str, first_code: str) -> list[str]:
    """Replaces any earlier app, and gives the new recovery codes."""
    Authenticator.objects.filter(user=user).delete()
    # Both kinds of data are as django-allauth documents them, for factors made elsewhere.
    encrypt, create = get_adapter().encrypt, Authenticator.objects.create
    app = create(user=user, type=Authenticator.Type.TOTP, data={"secret": encrypt(secret)})
    app.wrap().validate_code(_plain(first_code))  # So that it cannot be used again.
    codes = [get_random_string(RECOVERY_CODE_DIGITS, "0123456789") for _ in range(RECOVERY_CODES)]
    data = {"migrated_codes": [encrypt(code) for code in codes]}
    create(user=user, type=Authenticator.Type.RECOVERY_CODES, data=data)
    events.log(Action.ACCOUNT_FACTOR_SET, user, user)
    return codes


@transaction.atomic
def end_recovery_codes(user: User) -> None:
    Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).delete()
    events.log(Action.ACCOUNT_CODES_ENDED, user, None)


@transaction.atomic
def reset(user: User, actor: Any = None) -> None:
    """Removes their app and their hospital account, and signs them out, as after a lost phone."""
    Authenticator.objects.filter(user=user).delete()
    if settings.OIDC_CHECKS_SECOND_FACTOR and user.oidc_subject:
        devices.turn_off_password(user)  # They will not be asked for a new app to guard it.
    User.objects.filter(pk=user.pk).update(oidc_issuer="", oidc_subject="")
    devices.end_all(user)
    events.log(Action.ACCOUNT_FACTOR_RESET, user, actor)


def _plain(code: str) -> str:
    """Drops the spaces and dashes that people type in a code."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", code)) or code
