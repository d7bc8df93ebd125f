"""Invitations. Their secrets are shown once, and stored as hashes."""

import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from diary.accounts import access, audit, clinics, devices, ledger
from diary.accounts.audit_actions import Action
from diary.accounts.signin.credentials import digest
from diary.models import Clinic, Invitation, Membership, Patient, User
from diary.work import outbox
from diary.work.delivery import Message

INVITATION_LIFE = timedelta(days=14)


@transaction.atomic
def invite_staff(clinic: Clinic, email: str, role: str, actor: Any = None) -> str:
    email = email.lower()
    Invitation.objects.filter(clinic=clinic, email=email).delete()
    audit.log(Action.STAFF_INVITE, clinic, actor, email=email, role=role)
    return _invite(clinic=clinic, email=email, role=role, made_by=actor)


@transaction.atomic
def invite_patient(patient: Patient, actor: Any) -> str:
    """Returns a new link's secret. If they have an account, it needs a code too: see `recovery`."""
    Invitation.objects.filter(patient=patient).delete()
    audit.log(Action.PATIENT_INVITE, patient, actor)
    return _invite(clinic=patient.clinic, patient=patient, made_by=actor)


def link(secret: str) -> str:
    return settings.PUBLIC_URL + reverse("diary:join", args=[secret])


def open_invitation(secret: str) -> Invitation | None:
    return Invitation.objects.filter(digest=digest(secret), expires_at__gt=timezone.now()).first()


@transaction.atomic
def join_as_patient(
    invitation: Invitation, email: str, password: str, *, allows_training: bool
) -> User:
    """Makes the patient's account. A recorded refusal stands, as staff could have used the link."""
    patient = invitation.patient
    assert patient is not None
    user = _claim(invitation, User(), email, password)
    patient.user, patient.consented_at = user, timezone.now()
    patient.save(update_fields=["user", "consented_at"])
    allows_training = allows_training and patient.allows_training is not False
    clinics.change_patient(patient, user, allows_training=allows_training)
    maker = invitation.made_by_id
    audit.log(Action.PATIENT_JOIN, patient, user, allows_training=allows_training, invited_by=maker)
    return user


@transaction.atomic
def recover(invitation: Invitation, email: str, password: str) -> User:
    """Sets a patient's address and password, once their link's code has passed."""
    patient = invitation.patient
    assert patient is not None
    assert patient.user is not None
    earlier = patient.user.email
    user = _claim(invitation, patient.user, email, password)
    devices.end_all(user)
    ledger.note_password(user)
    change = {"email": user.email, "earlier": {"email": earlier}}
    confirmed_by = invitation.confirmed_by_id
    audit.log(
        Action.PATIENT_RECOVER, patient, invitation.made_by, confirmed_by=confirmed_by, **change
    )
    with translation.override(patient.language or settings.LANGUAGE_CODE):
        text = _(
            "A sign-in link from your clinic was used to choose the e-mail address and password "
            "of your Cephalog account. If that was not you, tell the clinic’s administrator now."
        )
        message = Message(_("Cephalog: your sign-in has changed"), text)
    outbox.add(outbox.Kind.RECOVERY, message, to=user, address=earlier)
    return user


@transaction.atomic
def join_as_staff(invitation: Invitation, user: User) -> None:
    if user.pk and access.is_patient(user):
        raise ValidationError(_("This address belongs to a patient. Ask for another invitation."))
    _use_up(invitation)
    user.save()
    Membership.objects.update_or_create(
        user=user, clinic=invitation.clinic, defaults={"role": invitation.role}
    )
    ledger.note_role(user, invitation.clinic, invitation.role)
    audit.log(Action.STAFF_JOIN, invitation.clinic, user, role=invitation.role)


def staff_invitations(email: str) -> list[Invitation]:
    return list(Invitation.objects.filter(email=email, patient=None, expires_at__gt=timezone.now()))


def _claim(invitation: Invitation, user: User, email: str, password: str) -> User:
    _use_up(invitation)
    if User.objects.filter(email=email.lower()).exclude(pk=user.pk).exists():
        raise ValidationError({"email": _("Another account already uses this address.")})
    user.email = email.lower()
    user.set_password(password)
    user.save()
    return user


def _invite(**fields: Any) -> str:
    secret = secrets.token_urlsafe(24)
    Invitation.objects.create(
        digest=digest(secret), expires_at=timezone.now() + INVITATION_LIFE, **fields
    )
    return secret


def _use_up(invitation: Invitation) -> None:
    deleted, _counts = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise ValidationError(_("This invitation has already been used."))
