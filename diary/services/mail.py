import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.core.mail import EmailMessage

logger = logging.getLogger(__name__)
postman = ThreadPoolExecutor(1)


@contextmanager
def best_effort(kind: str) -> Iterator[None]:
    """For e-mail that is not retried. The error's text is not logged: it can hold an address."""
    try:
        yield
    except OSError as error:
        logger.warning("A %s e-mail was not sent: %s", kind, type(error).__name__)


def send_apart(kind: str, message: EmailMessage) -> None:
    """Where an error, or the time that sending takes, would reveal that there was mail to send."""
    postman.submit(best_effort(kind)(message.send))
