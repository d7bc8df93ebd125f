"""A backup each day and before each migration, kept for a week."""

import logging
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone

from deploy.backups import service
from diary.accounts import ledger

INTERVAL = timedelta(days=1)
KEPT_FOR = timedelta(days=7)
LOOK_EVERY = timedelta(minutes=10)
TIME_FORMAT = "%Y-%m-%dT%H%M%S"

logger = logging.getLogger(__name__)


def keep_taking() -> None:
    while True:
        try:
            ledger.start()
            take_if_due()
        except (CommandError, OSError) as error:
            logger.error("The daily backup failed: %s", str(error))
        except Exception:
            logger.exception("The daily backup failed.")
        connection.close()
        time.sleep(LOOK_EVERY.total_seconds())


def take_if_due() -> None:
    now = timezone.now()
    if not any(timedelta(0) <= now - made < INTERVAL for made in _stored().values()):
        take("daily")


def take(occasion: str) -> Path | None:
    """Takes a backup, if there is any data, and then deletes old ones. Returns its path."""
    if not settings.BACKS_UP_BY_ITSELF or not service.holds_data():
        return None
    folder, now = settings.BACKUP_DIR, timezone.now()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"cephalog-{now:{TIME_FORMAT}}-{occasion}.backup"
    service.back_up(path)
    # By count too, so that a clock that runs ahead cannot empty the folder.
    by_age = sorted(_stored().items(), key=lambda item: item[1], reverse=True)
    for old, made in by_age[KEPT_FOR.days :]:
        if now - made >= KEPT_FOR:
            old.unlink(missing_ok=True)
    for draft in folder.glob("cephalog-*.backup.*.partial"):  # From a process that was killed.
        if time.time() - draft.stat().st_mtime > INTERVAL.total_seconds() / 2:
            draft.unlink(missing_ok=True)
    return path


def _stored() -> dict[Path, datetime]:
    paths = settings.BACKUP_DIR.glob("cephalog-????-??-??T??????-*.backup")
    times = ((path, path.name.removeprefix("cephalog-")[:17]) for path in paths)
    return {path: datetime.strptime(text, TIME_FORMAT).replace(tzinfo=UTC) for path, text in times}
