"""Finds who holds a cookie or a token. Every request does this, so it is one plain query."""

import hashlib
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from diary import sql
from diary.models import ApiToken, User

USER_FIELDS = ("id", "password", "email", "name", "is_active")  # In the model's order.
USER_COLUMNS = ", ".join(f"u.{name}" for name in USER_FIELDS)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def find(table: str, columns: str, secret: str) -> tuple[list[Any], User | None] | None:
    """Those columns of the unexpired row that has this secret, and its user if they are active."""
    rows = sql.execute(
        f"SELECT {columns}, {USER_COLUMNS} FROM {table} t"
        " LEFT JOIN diary_user u ON u.id = t.user_id AND u.is_active"
        " WHERE t.digest = %s AND t.expires_at > %s",
        digest(secret),
        timezone.now(),
    )
    if not rows:
        return None
    own, users = rows[0][: -len(USER_FIELDS)], rows[0][-len(USER_FIELDS) :]
    return own, User.from_db(DEFAULT_DB_ALIAS, USER_FIELDS, users) if users[0] else None


def is_current(password_hash: str, user: User) -> bool:
    """A new password ends whatever was opened with the old one."""
    return constant_time_compare(password_hash, user.get_session_auth_hash())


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
    match find("diary_apitoken", "t.id, t.name, t.password_hash", secret):
        case (pk, name, password_hash), User() as user if is_current(password_hash, user):
            return ApiToken(pk=pk, name=name, user=user)
    return None
