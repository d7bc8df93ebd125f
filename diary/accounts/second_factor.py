"""An authenticator app and its recovery codes, kept by django-allauth."""

from typing import Any

from allauth.mfa.base.forms import AuthenticateForm
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP
from cryptography.fernet import InvalidToken
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from diary.accounts import access, devices, events
from diary.accounts.audit_actions import Action
from diary.models import Clinic, User


def is_required(user: User) -> bool:
    return settings.STAFF_NEED_SECOND_FACTOR and not access.is_patient(user)


def is_set_up(user: User) -> bool:
    return Authenticator.objects.filter(user=user).exists()


def holders(clinic: Clinic) -> set[int]:
    found = Authenticator.objects.filter(user__memberships__clinic=clinic)
    return set(found.values_list("user", flat=True))


def check(user: User, code: str) -> None:
    """Uses up the code. Wrong ones count towards the account's sign-in limit."""
    form = AuthenticateForm({"code": code}, user=user)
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
    TOTP.activate(user, secret).validate_code(first_code)  # So that it cannot be used again.
    events.log(Action.ACCOUNT_FACTOR_SET, user, user)
    return RecoveryCodes.activate(user).get_unused_codes()


@transaction.atomic
def end_recovery_codes(user: User) -> None:
    Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).delete()
    events.log(Action.ACCOUNT_CODES_ENDED, user, None)


@transaction.atomic
def reset(user: User, actor: Any = None) -> None:
    """For a lost phone, which may still be signed in, or a replaced hospital account."""
    Authenticator.objects.filter(user=user).delete()
    if settings.OIDC_CHECKS_SECOND_FACTOR and user.oidc_subject:
        devices.turn_off_password(user)  # They will not be asked for a new app to guard it.
    User.objects.filter(pk=user.pk).update(oidc_issuer="", oidc_subject="")
    devices.end_all(user)
    events.log(Action.ACCOUNT_FACTOR_RESET, user, actor)
