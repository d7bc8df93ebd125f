"""Lets someone back into their account without e-mail, and never one member of staff alone.

A patient needs a link from one member of staff and a code from another. A member of staff needs a
link from an administrator, and their own second factor.
"""

import secrets
from datetime import timedelta

from allauth.account import app_settings
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from diary.accounts import audit, devices, events, ledger, second_factor
from diary.accounts.audit_actions import Action
from diary.accounts.signin.credentials import digest
from diary.models import AuditEvent, Clinic, Invitation, Membership, Patient, User

CODE_DIGITS = 8
MOST_ATTEMPTS = 5
# For this long, whoever invited a colleague or reset their sign-in might be that colleague.
TOO_RECENT = timedelta(days=7)
GIVING_ACCESS = (Action.ACCOUNT_FACTOR_RESET, Action.ACCOUNT_PASSWORD_LINK)


def waiting_link(patient: Patient) -> Invitation | None:
    links = patient.invitation_set.filter(expires_at__gt=timezone.now())
    return links.select_related("made_by").first() if patient.user_id else None


@transaction.atomic
def issue_code(patient: Patient, *, by: User) -> str:
    """Returns the code that makes a colleague's link work. It replaces any earlier one."""
    link = waiting_link(patient)
    if link is None or link.made_by is None:
        raise ValidationError("There is no sign-in link to confirm. Have a colleague make one.")
    if link.made_by == by:
        raise ValidationError("You made this link, so a colleague must give the code.")
    if _might_be(by, patient.clinic) & _might_be(link.made_by, patient.clinic):
        raise ValidationError(
            f"You and {link.made_by.label} do not count as two people yet. In the last "
            f"{TOO_RECENT.days} days, one of you gave the other their access, or one person gave "
            "it to both. Ask another colleague, or whoever runs this service."
        )
    code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}"
    link.code_digest, link.confirmed_by, link.attempts = digest(link.digest + code), by, 0
    link.save()
    audit.log(Action.PATIENT_CONFIRM_LINK, patient, by)
    return code


def check_code(link: Invitation, code: str) -> None:
    """Raises ValidationError if the code is wrong. Call it outside a transaction, so that counts."""
    usable = Invitation.objects.filter(pk=link.pk, attempts__lt=MOST_ATTEMPTS)
    if not link.code_digest or not usable.update(attempts=F("attempts") + 1):
        raise ValidationError({"code": _("Ask your clinic for a code for this link.")})
    if not constant_time_compare(link.code_digest, digest(link.digest + "".join(code.split()))):
        assert link.patient is not None
        audit.log(Action.ACCOUNT_SIGN_IN_FAILED, link.patient, link.made_by, wrong="clinic’s code")
        raise ValidationError({"code": _("That code is wrong.")})
    usable.update(attempts=F("attempts") - 1)


def lock_recovered(clinic: Clinic, *, by: User | None) -> list[Patient]:
    """Locks each account that was last recovered with the help of someone who has left.

    That person may be who holds it. Its address goes back to the last that they had no hand in.
    """
    staff = {None, *clinic.memberships.values_list("user", flat=True)}
    trail = AuditEvent.objects.filter(
        clinic=clinic, action__in=[Action.PATIENT_RECOVER, Action.PATIENT_LOCK]
    )
    addresses: dict[Patient, str] = {}
    for event in trail.exclude(patient=None).select_related("patient__user").order_by("pk"):
        assert event.patient is not None
        helpers = {event.actor_id, event.detail.get("confirmed_by")}
        if event.action == Action.PATIENT_LOCK or helpers <= staff:
            addresses.pop(event.patient, None)
        else:
            addresses.setdefault(event.patient, event.detail["earlier"]["email"])
    for patient, address in addresses.items():
        _lock(patient, address, by)
    return list(addresses)


@transaction.atomic
def password_link(member: Membership, *, by: User) -> str:
    """Returns a link that sets a colleague's password, as the e-mailed one does."""
    user = member.user
    check_may_let_in(member, by=by)
    if not user.has_usable_password() and user.oidc_subject:
        raise ValidationError(f"{user.label} signs in with their hospital account.")
    if second_factor.is_required(user) and not second_factor.is_set_up(user):
        raise ValidationError(
            f"{user.label} has no authenticator app, so the link alone would open their account. "
            "Ask whoever runs this service to set their password."
        )
    events.log(Action.ACCOUNT_PASSWORD_LINK, user, by)
    key = app_settings.PASSWORD_RESET_TOKEN_GENERATOR().make_token(user)
    path = reverse("account_reset_password_from_key", args=[user_pk_to_url_str(user), key])
    return settings.PUBLIC_URL + path


def check_may_let_in(member: Membership, *, by: User) -> None:
    """Raises ValidationError unless this administrator may replace a colleague's password or app."""
    if member.user == by:
        raise ValidationError("Change your own password or app on your account page.")
    run = by.memberships.filter(role=Membership.Role.ADMINISTRATOR).values("clinic")
    if member.user.memberships.exclude(clinic__in=run).exists():
        raise ValidationError(
            f"{member.user.label} also works at another clinic. Ask whoever runs this service."
        )


def has_made_password_link(member: Membership, *, by: User) -> bool:
    made = _lately(member.clinic).filter(action=Action.ACCOUNT_PASSWORD_LINK, actor=by)
    return made.filter(detail__user=member.user_id).exists()


def end_password_links(clinic: Clinic, *, made_by: User) -> None:
    """Ends someone's password links, by moving on the last sign-in with which each is signed."""
    made = _lately(clinic).filter(action=Action.ACCOUNT_PASSWORD_LINK, actor=made_by)
    owners = User.objects.filter(pk__in=list(made.values_list("detail__user", flat=True)))
    owners.update(last_login=Coalesce("last_login", Value(timezone.now())) + timedelta(seconds=1))


def invited_by(user: User, clinic: Clinic) -> list[str]:
    """Names the accounts that this person's invitations made. Any could be their own."""
    trail = clinic.auditevent_set.order_by("-pk")
    invited = trail.filter(action=Action.STAFF_INVITE, actor=user)
    emails = list(invited.values_list("detail__email", flat=True))
    staff = clinic.memberships.filter(user__email__in=emails).select_related("user")
    joined = trail.filter(action=Action.PATIENT_JOIN, detail__invited_by=user.pk)
    return [
        *(f"{member.user.label} (staff)" for member in staff),
        *(
            f"{event.patient.label} ({event.patient.user.email})"
            for event in joined.select_related("patient__user")
            if event.patient and event.patient.user
        ),
    ]


def is_locked(patient: Patient) -> bool:
    changes = [Action.PATIENT_LOCK, Action.PATIENT_RECOVER, Action.ACCOUNT_PASSWORD]
    last = patient.auditevent_set.filter(action__in=changes).order_by("pk").last()
    return last is not None and last.action == Action.PATIENT_LOCK


def _might_be(user: User, clinic: Clinic) -> set[User]:
    """Returns the user, whoever has lately let them in, whoever let those in, and so on."""
    found, unchecked = {user}, [user]
    while unchecked:
        person = unchecked.pop()
        invited = Q(action=Action.STAFF_INVITE, detail__email=person.email)
        reset = Q(action__in=GIVING_ACCESS, detail__user=person.pk)
        givers = User.objects.filter(pk__in=_lately(clinic).filter(invited | reset).values("actor"))
        unchecked += set(givers) - found
        found |= set(unchecked)
    return found


def _lately(clinic: Clinic) -> QuerySet[AuditEvent]:
    return clinic.auditevent_set.filter(at__gt=timezone.now() - TOO_RECENT)


def _lock(patient: Patient, address: str, by: User | None) -> None:
    if user := patient.user:
        is_taken = User.objects.filter(email=address).exclude(pk=user.pk).exists()
        earlier = user.email
        user.email = f"{patient.uid}@locked.invalid" if is_taken else address
        # With none, no reset is sent: an address that they gave up may be someone else's by now.
        user.set_password(secrets.token_urlsafe() if earlier == address else None)
        user.save(update_fields=["email", "password"])
        devices.end_all(user)
        ledger.note_password(user)
        user.notifications.all().delete()
        audit.log(Action.PATIENT_LOCK, patient, by, email=user.email, earlier={"email": earlier})
