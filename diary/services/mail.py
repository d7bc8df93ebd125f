import logging
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)


@contextmanager
def best_effort(kind: str) -> Iterator[None]:
    """For e-mail that is not retried. The error's text is not logged: it can hold an address."""
    try:
        yield
    except OSError as error:
        logger.warning("A %s e-mail was not sent: %s", kind, type(error).__name__)
