"""Keeps a web process small."""

import gc
import sys
import time
from collections.abc import Iterator
from importlib import import_module
from typing import Any
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.db import connection

# The API's libraries load these wherever they are installed, and Cephalog's pages use none.
# On PostgreSQL, Django has loaded the driver already.
UNUSED = ("jinja2", "psycopg", "pydantic", "pygments")
FEW_OBJECTS = 1000  # Less garbage than this can wait, so a run of small syncs seldom stops for it.
FULL_COLLECTION_GAP = 1  # Seconds. One takes about 10 ms.


def lean(application: WSGIApplication) -> WSGIApplication:
    """A reply's rows and text stay in reference cycles, where Python would leave dozens at once."""
    for name in UNUSED:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    if connection.vendor == "sqlite":  # Each thread has a cache of pages, which the system has too.
        connection.settings_dict["OPTIONS"]["init_command"] += "; PRAGMA cache_size=-256"
    import_module(settings.ROOT_URLCONF)
    gc.collect()
    gc.freeze()  # What lasts as long as the process need not be searched again.
    return lambda environ, start_response: _Reply(application(environ, start_response))


class _Reply:
    """Collects its request's garbage once it has been sent."""

    collected_at = 0.0

    def __init__(self, response: Any) -> None:
        self.response = response

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.response)

    def close(self) -> None:
        self.response.close()
        del self.response
        if gc.get_count()[0] < FEW_OBJECTS:
            return
        # With the threshold in apps.py, its objects are still young, unless requests overlapped.
        is_due = time.monotonic() - _Reply.collected_at > FULL_COLLECTION_GAP
        gc.collect(2 if is_due else 1)
        if is_due:
            _Reply.collected_at = time.monotonic()
