"""A cookie that the phone app can read and end, unlike the session's own.

It tells the app, with no signal, which patient signed in last. To sign out with no signal, the app
sets it to `ENDED`, and whichever request comes next ends the session. Safari drops a script's
cookie after a week, so a session that has once shown this cookie also ends without it.
"""

from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from diary.accounts.signin import credentials

ENDED = "ended"
REQUIRED = "needs_diary_cookie"  # In the session.
PATTERN = r"^[0-9a-f-]{36}_[0-9a-f]{64}_[0-9]{1,11}\.[0-9]{6}$"
LIFE = timedelta(days=400)  # Longer than the session's, and the most that browsers allow.


def name() -> str:
    return f"{settings.SESSION_COOKIE_NAME}_diary"


def issue(request: Any, response: HttpResponse, *, uid: UUID) -> None:
    """Stamps the browser with the patient, the session and the time."""
    if request.session.session_key is None:
        request.session.save()
    session = credentials.digest(request.session.session_key)
    response.set_cookie(
        name(),
        f"{uid}_{session}_{timezone.now().timestamp():.6f}",
        max_age=LIFE,
        secure=settings.SESSION_COOKIE_SECURE,
        samesite="Lax",
    )


def renew(request: Any, response: HttpResponse, *, uid: UUID) -> None:
    """Issues the cookie again, and ties the session to it if this client has kept it."""
    if name() in request.COOKIES:
        request.session[REQUIRED] = True
    issue(request, response, uid=uid)


def parse(value: str) -> tuple[str, datetime]:
    """Returns the session's digest and the time, from a value that matches `PATTERN`."""
    _, session, seconds = value.split("_")
    return session, datetime.fromtimestamp(float(seconds), UTC)


def is_ended(request: HttpRequest) -> bool:
    return request.COOKIES.get(name()) == ENDED


def is_missing(request: HttpRequest) -> bool:
    return name() not in request.COOKIES and REQUIRED in request.session
