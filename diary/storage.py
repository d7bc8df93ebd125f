"""Clears deleted rows out of the database's files."""

from django.db import OperationalError, connection

from diary import sql

QUICK_BYTES = 500_000_000  # Rewritten in seconds, well inside the time that a writer will wait.


def compact() -> bool:
    """Rewrites the files, while writers wait. False if another connection was in the way.

    SQLite's `secure_delete` is not enough: it leaves copies in its log, and where pages were split.
    """
    if connection.vendor != "sqlite":
        sql.execute("VACUUM FULL")
        return True
    try:
        sql.execute("VACUUM")
        [(is_busy, _, _)] = sql.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except OperationalError:
        return False
    return not is_busy


def compact_if_quick() -> bool:
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return False
    [(size,)] = sql.execute(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    )
    return size <= QUICK_BYTES and compact()
