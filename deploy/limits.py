"""Refuses requests that are too frequent or too large, before any work is done on them."""

import time
from collections import Counter
from contextlib import suppress
from http import HTTPStatus
from ipaddress import IPv6Address, IPv6Network, ip_address
from threading import Lock
from typing import Any

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from deploy import problems
from deploy.middleware import View
from diary.accounts.signin import credentials
from diary.models import RequestCount

# Before it takes in a large body, the web server sends the request without it, marked as awaited.
# If the body is welcome, the limit for this caller is put beside that mark, and no view runs.
BODY_AWAITED, BODY_LIMIT = "cephalog.body_awaited", "cephalog.body_limit"
SETTLEMENTS = 30  # Up to the limit. Each process can overshoot by that share of it.


class RequestCounter:
    """Counts requests in this process, and settles with the other processes now and then."""

    def __init__(self) -> None:
        self.lock, self.minute = Lock(), 0
        self.unsettled: Counter[str] = Counter()
        self.settled: Counter[str] = Counter()

    def wait(self, caller: str, limit: int) -> int:
        """Counts a request. Gives 0 within the minute's limit, or else the seconds to wait."""
        minute, second = divmod(int(time.time()), 60)
        with self.lock:
            if minute != self.minute:
                self.minute, self.unsettled, self.settled = minute, Counter(), Counter()
            settled = self.settled
            if settled[caller] + self.unsettled[caller] >= limit:
                return 60 - second
            self.unsettled[caller] += 1
            if self.unsettled[caller] < limit // SETTLEMENTS:
                return 0
            requests = self.unsettled.pop(caller)
            settled[caller] += requests
        with suppress(DatabaseError):  # This process's own count still holds.
            digest = salted_hmac("cephalog.caller", caller).hexdigest()  # It may be an address.
            total = RequestCount.objects.settle(minute=minute, caller=digest, requests=requests)
            with self.lock:
                settled[caller] = max(settled[caller], total)
        return 0


class Limits(MiddlewareMixin):
    """Limits rate and size. A view's `max_body_bytes` raises the size for someone signed in."""

    def __init__(self, get_response: View) -> None:
        super().__init__(get_response)
        self.counter = RequestCounter()

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        rate = settings.REQUESTS_PER_MINUTE
        if rate and (seconds := self.counter.wait(_caller(request), rate)):
            response = _refusal(request, 429, f"Over {rate:,} requests a minute. Wait {seconds} s.")
            response["Retry-After"] = seconds
            return response
        limit = settings.MAX_BODY_BYTES
        if hasattr(view, "max_body_bytes") and request.user.is_authenticated:
            limit = view.max_body_bytes
        stated = request.META.get("CONTENT_LENGTH", "")  # Django reads no more than this.
        if stated.isdecimal() and int(stated) > limit:
            problem = f"The request is over the limit of {limit:,} bytes."
            return _refusal(request, 413, problem, limit=limit)
        if BODY_AWAITED in request.META:
            request.META[BODY_LIMIT] = limit
            return HttpResponse(status=HTTPStatus.CONTINUE)
        return None


def _caller(request: HttpRequest) -> str:
    token = credentials.token(request) if request.path.startswith("/api/") else None
    user = token.user if token else request.user
    if user.is_authenticated:
        return f"user {user.pk}"
    address = ip_address(get_adapter().get_client_ip(request))
    if isinstance(address, IPv6Address):  # One subscriber has a whole /64.
        return str(address.ipv4_mapped or IPv6Network((address, 64), strict=False))
    return str(address)


def _refusal(request: HttpRequest, status: int, detail: str, **context: int) -> HttpResponse:
    if "text/html" in request.headers.get("Accept", ""):
        return render(request, f"{status}.html", context, status=status)
    return problems.for_program(request, status, detail)
