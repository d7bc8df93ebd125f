"""When the database was last backed up. It is in the cache table, which no backup holds."""

from datetime import datetime, timedelta

from django.core.cache import cache
from django.utils import timezone

KEY = "last_backup"
OVERDUE_AFTER = timedelta(days=2)


def record(made_at: datetime) -> None:
    cache.set(KEY, made_at, timeout=None)


def made_at() -> datetime | None:
    return cache.get(KEY)


def is_overdue(*, in_use_since: datetime) -> bool:
    return timezone.now() - (made_at() or in_use_since) > OVERDUE_AFTER
