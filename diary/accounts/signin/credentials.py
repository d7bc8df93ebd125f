"""Finds who holds a cookie or a token."""

import hashlib
from typing import TypeVar

from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from diary.models import ApiToken, Session, User

Credential = TypeVar("Credential", Session, ApiToken)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def find(model: type[Credential], secret: str) -> Credential | None:
    """The unexpired session or token that has this secret, with its user."""
    try:
        found = model.objects.select_related("user").get(digest=digest(secret))
    except model.DoesNotExist:
        return None
    return found if found.expires_at > timezone.now() else None


def is_current(password_hash: str, user: User) -> bool:
    """Whether the account is active, and still has the password with which it was opened."""
    return user.is_active and constant_time_compare(password_hash, user.get_session_auth_hash())


def bearer(request: HttpRequest) -> str | None:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def token(request: HttpRequest) -> ApiToken | None:
    """The valid token that the request carries. It is looked up only once."""
    if "cephalog.token" not in request.META:
        secret = bearer(request)
        request.META["cephalog.token"] = _token(secret) if secret else None
    return request.META["cephalog.token"]


def _token(secret: str) -> ApiToken | None:
    found = find(ApiToken, secret)
    return found if found and is_current(found.password_hash, found.user) else None
