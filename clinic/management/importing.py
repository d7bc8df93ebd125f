"""What the commands that import share."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import CommandError
from django.db import DataError, IntegrityError

from clinic.management import memory


@contextmanager
def within_limits() -> Iterator[None]:
    """Runs an import under the memory cap. It stores in one transaction, so a failure keeps nothing."""
    try:
        with memory.capped():
            yield
    except MemoryError as error:
        raise CommandError(f"Nothing was stored. {memory.exceeded()} Split the file.") from error
    except (DataError, IntegrityError) as error:
        raise CommandError(f"Nothing was stored. The database refused: {error}") from error
