"""A worker's hold on a row with `leased_until`. It lapses if the worker dies, and another takes over."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

LEASE = timedelta(seconds=30)


def claim(due: QuerySet[Any]) -> Any:
    """The first of these rows that no worker holds, or None."""
    now = timezone.now()
    free = due.filter(leased_until__lte=now)
    for row in free:
        if free.filter(pk=row.pk).update(leased_until=now + LEASE):
            return row
    return None


@contextmanager
def renewing(row: Any) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 3):
            type(row).objects.filter(pk=row.pk).update(leased_until=timezone.now() + LEASE)
            connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
