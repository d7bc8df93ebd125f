"""Counts requests in this process, and settles with the other processes now and then."""

import time
from collections import Counter
from contextlib import suppress
from threading import Lock

from django.db import DatabaseError
from django.utils.crypto import salted_hmac

from diary.models import RequestCount

SETTLEMENTS = 30  # Up to the limit. Each process can overshoot by that share of it.


class RequestCounter:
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
