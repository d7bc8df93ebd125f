"""Clears deleted rows out of the database's files."""

import time
from typing import Any

from django.db import OperationalError, connection

QUICK_BYTES = 500_000_000  # Rewritten in seconds, well inside the time that a writer will wait.
PATIENCE_SECONDS = 3  # For ordinary requests to finish. A backup takes longer.

# Whatever makes PostgreSQL keep rows that were deleted before the given transaction.
OLDER_READERS = """
SELECT 1 FROM (
    SELECT backend_xmin FROM pg_stat_activity
    WHERE pid <> pg_backend_pid() AND (datname = current_database() OR datname IS NULL)
    UNION ALL SELECT backend_xid FROM pg_stat_activity
    UNION ALL SELECT xmin FROM pg_replication_slots
    UNION ALL SELECT transaction FROM pg_prepared_xacts
) AS held (since) WHERE age(since) > age(CAST(%s AS xid))
"""
SAMPLED_COLUMNS_OF_EMPTY_TABLES = """
SELECT quote_ident(s.tablename), quote_ident(s.attname), format_type(a.atttypid, a.atttypmod)
FROM pg_stats s
JOIN pg_class c ON c.relname = s.tablename AND pg_table_is_visible(c.oid)
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = s.attname
WHERE s.schemaname = current_schema() AND c.relkind = 'r' AND c.reltuples = 0
"""


def compact() -> bool:
    """Rewrites the files, while writers wait. False if another connection was in the way.

    SQLite's `secure_delete` is not enough: it leaves copies in its log, and where pages were split.
    """
    if connection.vendor != "sqlite":
        return _compact_postgresql()
    try:
        _execute("VACUUM")
        [(is_busy, _, _)] = _execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except OperationalError:
        return False
    return not is_busy


def compact_if_quick() -> bool:
    """Compacts a small SQLite database, and says whether it did."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return False
    [(size,)] = _execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    return size <= QUICK_BYTES and compact()


def _execute(statement: str, parameters: list[str] | None = None) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else []


def _compact_postgresql() -> bool:
    if not _older_readers_finish():
        return False
    _renew_statistics()
    if not _older_readers_finish():  # The old statistics are now deleted rows too.
        return False
    _execute("VACUUM FULL")
    return True


def _renew_statistics() -> None:
    """Replaces the planner's statistics, which keep sample values such as names and notes."""
    _execute("ANALYZE")
    # ANALYZE passes over an empty table. Restating a type is how its owner can drop the samples.
    for table, column, kind in _execute(SAMPLED_COLUMNS_OF_EMPTY_TABLES):
        _execute(f"ALTER TABLE {table} ALTER COLUMN {column} TYPE {kind}")


def _older_readers_finish() -> bool:
    [(now,)] = _execute("SELECT CAST(CAST(pg_current_xact_id() AS xid) AS text)")
    for _ in range(10 * PATIENCE_SECONDS):
        if not _execute(OLDER_READERS, [now]):
            return True
        time.sleep(0.1)
    return False
