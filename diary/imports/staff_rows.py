"""The rows of a whole record that staff wrote, such as injections. Another app stores them."""

from typing import Any, NamedTuple

from django.dispatch import Signal
from rest_framework.serializers import Serializer

# By kind. The app that stores a kind adds its serializer as Django starts.
SERIALIZERS: dict[str, type[Serializer]] = {}

finding_new = Signal()  # With `patient`, None if new, and `rows`. Returns those not yet stored.
adding = Signal()  # With `source`, `patient` and `rows`, while the patient is locked.


class StaffRow(NamedTuple):
    kind: str
    data: dict[str, Any]  # As its serializer validated it.
