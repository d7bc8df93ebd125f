"""A worker's hold on a row with `leased_until`. It lapses if the worker dies, and another takes over."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.db import Error, connection
from django.db.models import F, QuerySet
from django.utils import timezone

LEASE = timedelta(seconds=30)
MOST_ATTEMPTS = 3


def claim(due: QuerySet[Any]) -> Any:
    """The first of these rows that no worker holds, or None."""
    now = timezone.now()
    free = due.filter(leased_until__lte=now)
    for row in free:
        if free.filter(pk=row.pk).update(leased_until=now + LEASE):
            row.leased_until = now + LEASE
            return row
    return None


def begin_attempt(row: Any) -> bool:
    """Counts an attempt at a claimed row, before work that may kill the worker. False if none is left."""
    rows = type(row).objects.filter(pk=row.pk)
    has_begun = rows.filter(attempts__lt=MOST_ATTEMPTS).update(attempts=F("attempts") + 1)
    row.attempts = rows.values_list("attempts", flat=True).first() or 0
    return bool(has_begun)


@contextmanager
def renewing(row: Any) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 6):
            with suppress(Error):  # The database may be back before the lease lapses.
                _hold(row, LEASE)
            connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def release(row: Any) -> None:
    _hold(row, timedelta(0))


def _hold(row: Any, duration: timedelta) -> None:
    """Leaves alone a lease that has passed to another worker."""
    until = timezone.now() + duration
    ours = type(row).objects.filter(pk=row.pk, leased_until=row.leased_until)
    if ours.update(leased_until=until):
        row.leased_until = until
