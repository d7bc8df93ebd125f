"""Matches whom the hospital's OpenID Connect provider vouches for to a member of staff."""

import logging
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from diary.accounts import devices, events, invitations, second_factor
from diary.accounts.audit_actions import Action
from diary.models import User

YES = ("true", "1")  # Entra ID sends a boolean, or either of these as text.

logger = logging.getLogger(__name__)


def staff_for(claims: dict[str, Any]) -> User:
    """Finds the member of staff: by address the first time, and from then on by subject."""
    known = User.objects.filter(oidc_issuer=settings.OIDC_ISSUER, oidc_subject=claims["sub"])
    user = known.first() or _by_address(claims)
    # Former staff who are invited back sign in first, and then open their link.
    if not user or not (
        user.memberships.exists()
        or (user.oidc_subject and invitations.staff_invitations(user.email))
    ):
        raise ValidationError(
            _("You are not on the staff of a clinic here. Ask for an invitation.")
        )
    return user


def drop_unguarded_password(user: User) -> None:
    """Turns off a password that no app guards, since whoever knows it could set up the first."""
    if not second_factor.is_set_up(user):
        devices.turn_off_password(user)


def is_linked(user: User) -> bool:
    return user.oidc_issuer == settings.OIDC_ISSUER


@transaction.atomic
def link(user: User, subject: str) -> None:
    if not is_linked(user):
        user.oidc_issuer, user.oidc_subject = settings.OIDC_ISSUER, subject
        user.save(update_fields=["oidc_issuer", "oidc_subject"])
        events.log(Action.ACCOUNT_LINK, user, user)


def _by_address(claims: dict[str, Any]) -> User | None:
    email = str(claims.get("email") or "")
    if not email:
        raise ValidationError(_("Your hospital account has no e-mail address."))
    # Lower-casing can turn another alphabet's letter into one of someone else's address.
    if not _is_verified(claims) or not email.isascii():
        raise ValidationError(_("Your hospital has not confirmed your e-mail address."))
    user = User.objects.filter(email=email.lower()).first()
    if user and is_linked(user):
        events.log(Action.ACCOUNT_SIGN_IN_FAILED, user, user, wrong="hospital account")
        raise ValidationError(
            _("This address belongs to another hospital account here. Ask your administrator.")
        )
    return user or _join(email.lower(), str(claims.get("name", ""))[:200])


def _is_verified(claims: dict[str, Any]) -> bool:
    """Says whether the provider has verified the address. The first claim that it sent decides."""
    for name in settings.OIDC_VERIFIED_CLAIMS:
        if name in claims:
            return str(claims[name]).lower() in YES
    logger.error("The provider's tokens lack %s.", " or ".join(settings.OIDC_VERIFIED_CLAIMS))
    return False


@transaction.atomic
def _join(email: str, name: str) -> User | None:
    user = User(email=email, name=name)
    user.set_unusable_password()
    for invitation in invitations.staff_invitations(email):
        invitations.join_as_staff(invitation, user)
    return user if user.pk else None
