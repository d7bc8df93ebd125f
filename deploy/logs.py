"""Logs with no health data. A line is built from what is known to be safe, not filtered."""

import json
import logging
import re
import sys
import threading
import time
import traceback
from datetime import UTC, datetime
from typing import Any

from django.http import HttpRequest, HttpResponse

from deploy.middleware import View

OWN = ("clinic", "deploy", "diary", "tasks")  # These log ids and slugs, never what people wrote.
PLACEHOLDER = re.compile(r"%(\(\w+\))?[-+#.\d]*[a-z]")

logger = logging.getLogger(__name__)
requests = logging.getLogger("deploy.requests")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": _message(record),
        }
        request = getattr(record, "request", None)
        if isinstance(request, HttpRequest):
            # The route, since a path or its query may hold an invitation or a patient's name.
            line["route"] = request.resolver_match and request.resolver_match.route
            line["method"] = request.method
        line |= {key: vars(record)[key] for key in ("status_code", "ms") if key in vars(record)}
        if record.exc_info and record.exc_info[1]:
            line["errors"] = _errors(record.exc_info[1])
        return json.dumps(line, default=str)


def log_requests(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        response = get_response(request)
        ms, status = round((time.monotonic() - started) * 1000), response.status_code
        extra = {"request": request, "status_code": status, "ms": ms}
        requests.info("Answered %s in %s ms.", status, ms, extra=extra)
        return response

    return middleware


def capture_everything() -> None:
    """Logs warnings and uncaught errors, which Python would print with their messages."""

    def uncaught(error: BaseException | None) -> None:
        logger.critical("An error was not handled.", exc_info=error)

    logging.captureWarnings(True)
    logging.raiseExceptions = False  # A failed log call would print its arguments.
    sys.excepthook = lambda kind, error, frames: uncaught(error)
    threading.excepthook = lambda failure: uncaught(failure.exc_value)
    sys.unraisablehook = lambda failure: uncaught(failure.exc_value)


def _message(record: logging.LogRecord) -> str:
    text = str(record.msg)
    if record.name.partition(".")[0] in OWN:
        values = (
            type(v).__name__ if isinstance(v, BaseException) else v for v in record.args or ()
        )
        return text % tuple(values) if record.args else text
    if record.name == "_granian":
        return text.partition("\n")[0]  # A traceback may follow.
    if record.name == "py.warnings":
        return ": ".join(text.split(": ")[:2])  # Its place and category.
    if record.name == "django.request":
        return "A request failed."
    if record.args:
        return PLACEHOLDER.sub("_", text).strip()
    # With no arguments, a library may have put its values into the text already.
    return f"See {record.pathname}:{record.lineno}."


def _errors(error: BaseException | None) -> list[dict[str, Any]]:
    """Describes the error and its causes, without their messages: those quote the values at fault."""
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return [
        {
            "type": f"{type(link).__module__}.{type(link).__qualname__}",
            "code": getattr(link, "sqlite_errorname", None) or getattr(link, "sqlstate", None),
            "frames": [
                f"{frame.f_code.co_filename}:{number} {frame.f_code.co_name}"
                for frame, number in traceback.walk_tb(link.__traceback__)
            ],
        }
        for link in chain
    ]
