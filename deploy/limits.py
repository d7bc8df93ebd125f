"""Refuses requests that are too frequent or too large, before any work is done on them."""

from tempfile import SpooledTemporaryFile
from typing import Any

from allauth.core.internal.ratelimit import get_ip
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from deploy import problems
from deploy.middleware import View
from diary.services.request_counts import RequestCounter
from diary.signin import credentials

CHUNK = 64 * 1024


class Limits:
    """A view with the attribute `max_body_bytes` takes that much from someone signed in."""

    def __init__(self, get_response: View) -> None:
        self.get_response, self.counter = get_response, RequestCounter()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        rate = settings.REQUESTS_PER_MINUTE
        if rate and (seconds := self.counter.wait(_caller(request), rate)):
            response = _refusal(request, 429, f"Over {rate:,} requests a minute. Wait {seconds} s.")
            response["Retry-After"] = seconds
            return response
        limit = settings.MAX_BODY_BYTES
        if hasattr(view, "max_body_bytes") and request.user.is_authenticated:
            limit = view.max_body_bytes
        if _body_size(request, limit) > limit:
            return _refusal(
                request, 413, f"The request is over the limit of {limit:,} bytes.", limit=limit
            )
        return None


def _caller(request: HttpRequest) -> str:
    token = credentials.token(request) if request.path.startswith("/api/") else None
    user = token.user if token else request.user
    return f"user {user.pk}" if user.is_authenticated else get_ip(request)


def _body_size(request: Any, limit: int) -> int:
    """Django reads no more than the stated length, and takes a body without one to be empty."""
    if (stated := request.META.get("CONTENT_LENGTH", "")).isdecimal():
        return int(stated)
    if request.method in ("GET", "HEAD") or not request.META.get("wsgi.input_terminated"):
        return 0
    body = SpooledTemporaryFile(settings.MAX_BODY_BYTES)  # noqa: SIM115 (it lives as long as the request)
    while body.tell() <= limit and (chunk := request.META["wsgi.input"].read(CHUNK)):
        body.write(chunk)
    size = body.tell()
    body.seek(0)
    request._stream, request.META["CONTENT_LENGTH"] = body, str(size)
    return size


def _refusal(request: HttpRequest, status: int, detail: str, **context: int) -> HttpResponse:
    if "text/html" in request.headers.get("Accept", ""):
        return render(request, f"{status}.html", context, status=status)
    return problems.for_program(request, status, detail)
