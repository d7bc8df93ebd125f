"""Sessions that load with their user, can be listed and ended, and time out for staff."""

import json
import time
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.auth.models import AnonymousUser
from django.contrib.auth.signals import user_logged_in
from django.contrib.sessions.backends.base import SessionBase, UpdateError
from django.db.models import QuerySet
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.functional import SimpleLazyObject

from diary.accounts import diary_cookie
from diary.accounts.signin import credentials
from diary.models import Patient, Session, User

SHIFT_ENDS = "shift_ends"
SPARE_WRITES_FOR = 20  # Seconds. A staff session is extended at most this often.


class SessionStore(SessionBase):
    _session_key: str | None
    _holder: User | None = None

    def user(self) -> User | AnonymousUser:
        password_hash = self.get(HASH_SESSION_KEY, "")  # This loads the session.
        if self._holder and credentials.is_current(password_hash, self._holder):
            return self._holder
        if password_hash:
            self.flush()
        return AnonymousUser()

    def load(self) -> dict[str, Any]:
        if found := credentials.find(Session, self.session_key or ""):
            self._holder = found.user
            return json.loads(found.data)
        self._session_key = None
        return {}

    def create(self) -> None:
        self.clear_expired()
        columns, key = self._columns(), get_random_string(43)
        Session.objects.create(digest=credentials.digest(key), **columns)
        self._session_key, self.modified = key, True

    def save(self, must_create: bool = False) -> None:
        columns = self._columns()
        if self.session_key is None:
            self.create()
        elif not _stored(self.session_key).update(**columns):
            raise UpdateError  # It was ended meanwhile, and must stay so.

    def exists(self, session_key: str) -> bool:
        return _stored(session_key).exists()

    def delete(self, session_key: str | None = None) -> None:
        if key := session_key or self.session_key:
            _stored(key).delete()

    @classmethod
    def clear_expired(cls) -> None:
        Session.objects.filter(expires_at__lt=timezone.now()).delete()

    def _columns(self) -> dict[str, Any]:
        return {
            "data": json.dumps(dict(self.items())),
            "user_id": self.get(SESSION_KEY),
            "used_at": timezone.now(),
            "expires_at": self.get_expiry_date(),
        }


def _stored(key: str) -> QuerySet[Session]:
    return Session.objects.filter(digest=credentials.digest(key))


def start_shift(session: SessionBase) -> None:
    session[SHIFT_ENDS] = time.time() + settings.SESSION_COOKIE_AGE
    session.set_expiry(_deadline(session))


def note_activity(request: HttpRequest) -> None:
    """Moves a member of staff's idle time-out on, unless a page sent the request by itself."""
    session = request.session
    if SHIFT_ENDS in session and "X-Unattended" not in request.headers:
        deadline = _deadline(session)
        # Shortened too, since the sign-in form sets an expiry of its own.
        if abs(deadline - session.get_expiry_date()).total_seconds() > SPARE_WRITES_FOR:
            session.set_expiry(deadline)


def _deadline(session: SessionBase) -> datetime:
    idle_at = time.time() + settings.STAFF_IDLE_SECONDS
    return datetime.fromtimestamp(min(idle_at, session[SHIFT_ENDS]), UTC)


@receiver(user_logged_in)
def _note_patient(request: Any, user: User, **_: Any) -> None:
    request.new_patient = Patient.objects.filter(user=user).values_list("uid", flat=True).first()


def _user(request: Any) -> User | AnonymousUser:
    if diary_cookie.is_missing(request):
        request.session.flush()
        return AnonymousUser()
    return request.session.user()


class Middleware(AuthenticationMiddleware):
    def process_request(self, request: Any) -> None:
        if diary_cookie.is_ended(request):
            request.session.flush()
        request.user = SimpleLazyObject(lambda: _user(request))  # Django's would query again.

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if request.session.accessed:
            note_activity(request)
        if uid := getattr(request, "new_patient", None):
            diary_cookie.issue(request, response, uid=uid)
        elif diary_cookie.is_ended(request):
            response.delete_cookie(diary_cookie.name())
        return response
