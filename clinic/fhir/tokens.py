"""Tokens for the FHIR endpoint. A secret is shown once."""

import secrets
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from clinic.models import FhirToken
from diary.accounts import audit
from diary.accounts.audit_actions import Action
from diary.accounts.signin.credentials import digest
from diary.models import Clinic, Membership, Patient

ADMINISTRATOR = Membership.Role.ADMINISTRATOR


@transaction.atomic
def issue(
    maker: Membership, *, name: str, types: Sequence[str], days: int, patient: Patient | None = None
) -> str:
    """Makes a token, and returns its secret."""
    secret = f"fhir_{secrets.token_urlsafe(32)}"
    FhirToken.objects.create(
        digest=digest(secret),
        maker=maker,
        name=name,
        types=list(types),
        patient=patient,
        expires_at=timezone.now() + timedelta(days),
    )
    audit.log(
        Action.FHIR_GRANT, patient or maker.clinic, maker.user, token=name, types=types, days=days
    )
    return secret


@transaction.atomic
def revoke(token: FhirToken, actor: Any = None) -> None:
    audit.log(Action.FHIR_REVOKE, token.patient or token.maker.clinic, actor, token=token.name)
    token.delete()


def find(secret: str) -> FhirToken | None:
    return next(iter(_live(FhirToken.objects.filter(digest=digest(secret)))), None)


def of_clinic(clinic: Clinic) -> list[FhirToken]:
    return _live(FhirToken.objects.filter(maker__clinic=clinic))


def _live(tokens: QuerySet[FhirToken]) -> list[FhirToken]:
    rows = tokens.filter(
        expires_at__gt=timezone.now(), maker__role=ADMINISTRATOR, maker__user__is_active=True
    ).select_related("maker__clinic", "maker__user", "patient")
    return [token for token in rows.order_by("pk") if not _was_demoted(token)]


def _was_demoted(token: FhirToken) -> bool:
    """Whether its maker has ever since lost their role. Regaining it does not revive the token."""
    changes = token.maker.clinic.auditevent_set.filter(
        action=Action.STAFF_ROLE, at__gte=token.created_at, detail__user=token.maker.user_id
    )
    return changes.exclude(detail__role=ADMINISTRATOR.value).exists()
