"""Keeps a web process small."""

import gc
import sys
from importlib import import_module
from typing import Any
from wsgiref.types import WSGIApplication

from django.conf import settings

# The API's libraries load these wherever they are installed, and Cephalog's pages use none.
# On PostgreSQL, Django has loaded the driver already.
UNUSED = ("jinja2", "psycopg", "pydantic", "pygments")
REQUESTS_A_FULL_COLLECTION = 100


def lean(application: WSGIApplication) -> WSGIApplication:
    """A reply's rows and text stay in reference cycles, where Python would leave dozens at once."""
    for name in UNUSED:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    import_module(settings.ROOT_URLCONF)
    gc.collect()
    gc.freeze()  # What lasts as long as the process need not be searched again.

    def collect_first(*request: Any) -> Any:
        # With the threshold in apps.py, the last request's objects are still young.
        gc.collect(1 if gc.get_count()[2] < REQUESTS_A_FULL_COLLECTION else 2)
        return application(*request)

    return collect_first
