"""The rows of a whole record that staff wrote, such as injections. Another app stores them."""

from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from django.conf import settings


class StaffRow(NamedTuple):
    kind: str
    data: dict[str, Any]  # As its serializer validated it.


def backend() -> ModuleType:
    """Loads that app's module, which has `SERIALIZERS` by kind, `find_new` and `add`."""
    return import_module(settings.STAFF_ROWS_BACKEND)
