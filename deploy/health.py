"""What a supervisor and a monitor ask, and what everyone is told while the database is away."""

import sys
from functools import cache, partial

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.crypto import constant_time_compare

from deploy import problems, readiness
from deploy.middleware import View

OUTAGE = (InterfaceError, OperationalError)
READ_ONLY = "25006"  # PostgreSQL's code, as from a standby. Django calls it an internal error.


def probes(get_response: View) -> View:
    """Answers probes. It is the first middleware, as they come by plain HTTP under any host name."""
    ready = partial(_ready, writing=readiness.WriteCheck())
    views: dict[str, View] = {"/healthz": _alive, "/readyz": ready, "/metrics": _metrics}

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path not in views:
            return get_response(request)
        try:
            return views[request.path](request)
        except OUTAGE:
            return _text("The database cannot be used.", 503)

    return middleware


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`. It reads nothing from the database."""
    error = sys.exception()
    is_read_only = error and getattr(error.__cause__, "sqlstate", None) == READ_ONLY
    if isinstance(error, OUTAGE) or is_read_only:
        readiness.reconnect()
        status, headers = 503, problems.RETRY_AFTER
        detail = "The database is unavailable. Send this again."
    else:
        status, headers, detail = 500, {}, "Something went wrong on the server."
    if request.path.startswith(("/api/", "/fhir/")):
        return problems.for_program(request, status, detail, headers)
    return HttpResponse(render_to_string("500.html"), status=status, headers=headers)


def _alive(request: HttpRequest) -> HttpResponse:
    return _text("Alive.")


def _ready(request: HttpRequest, *, writing: readiness.WriteCheck) -> HttpResponse:
    """Checks that the database is migrated and takes writes. The web process never uses Redis."""
    if _migrations() - MigrationRecorder(connection).applied_migrations().keys():
        return _text("The database is not up to date. Run `migrate`.", 503)
    if not writing.passes():
        return _text("The database takes no writes. Is it read-only, or its disk full?", 503)
    return _text("Ready.")


def _metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return _text("Not found.", 404)
    given = request.headers.get("Authorization", "")
    if not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        return _text("Send the metrics token as a bearer token.", 403)

    from deploy import metrics  # Most web processes are never asked.

    return _text(metrics.exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")


@cache
def _migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.leaf_nodes())


def _text(text: str, status: int = 200, content_type: str = "text/plain") -> HttpResponse:
    return HttpResponse(text, content_type, status, headers={"Cache-Control": "no-store"})
