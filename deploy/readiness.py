"""Finds out whether a save would work, by writing as one does."""

import secrets
import time
from contextlib import suppress
from threading import Lock

from django.conf import settings
from django.db import Error, ProgrammingError, connection, transaction

SAVE_BYTES = 128 * 1024  # A little more than one entry adds to SQLite's log.
FRESH_SECONDS = 1  # Anyone can ask, so answers are shared.


class WriteCheck:
    """Checks that the database takes writes, for all the threads of one process."""

    def __init__(self) -> None:
        self.lock, self.has_passed, self.fresh_until = Lock(), False, 0.0

    def passes(self) -> bool:
        """Give the latest result. While one thread waits for the database, no other joins it."""
        if time.monotonic() > self.fresh_until and self.lock.acquire(blocking=not self.fresh_until):
            try:
                self.has_passed = _can_write()
                self.fresh_until = time.monotonic() + FRESH_SECONDS
            finally:
                self.lock.release()
        return self.has_passed


def reconnect() -> None:
    """Drop this thread's connection. One that was opened read-only would stay so."""
    if not connection.in_atomic_block:
        connection.close()


def _can_write() -> bool:
    try:
        if connection.vendor == "sqlite":
            _commit_row(SAVE_BYTES)  # A smaller one fits in what a failed save left of the log.
        else:
            _commit_row(16)
            _make_file()
    except Error:
        reconnect()
        return False
    return True


def _commit_row(size: int) -> None:
    """Writes a row to the cache's table, which has no model. Django's cache would hide an error."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {settings.CACHES['default']['LOCATION']} (cache_key, value, expires)"
            " VALUES ('readyz', %s, CURRENT_TIMESTAMP)"
            " ON CONFLICT (cache_key) DO UPDATE SET value = excluded.value",
            [secrets.token_hex(size // 2)],
        )


def _make_file() -> None:
    """Makes a table, which needs new space. On a full disk, PostgreSQL still updates a row."""
    # The role may be denied such tables.
    with suppress(ProgrammingError), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("CREATE TEMPORARY TABLE readyz AS SELECT generate_series(1, 1000)")
        transaction.set_rollback(True)
