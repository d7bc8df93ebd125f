"""Entries one at a time. Apps that work offline use `sync` instead."""

from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from diary.api.base import PatientView, Period
from diary.models import CheckIn, Entry
from diary.record import reads, writes
from diary.record.fields import check_types, checked
from diary.record.quota import OverLimitError
from diary.record.serializers import EntrySerializer


class Conflict(exceptions.APIException):
    status_code = 409


class EntryViewSet(viewsets.ViewSetMixin, PatientView):
    serializer_class: type[EntrySerializer] = EntrySerializer

    @property
    def model(self) -> type[Entry]:
        return self.serializer_class.Meta.model

    @extend_schema(parameters=[Period])
    def list(self, request: Request, patient_id: int) -> Response:
        """Entries by date."""
        return Response(reads.entries(self.patient, self.model, *self.period()))

    def retrieve(self, request: Request, patient_id: int, id: str) -> Response:
        """One entry."""
        found = writes.stored(self.patient, self.model, [id.lower()])
        return Response(reads.as_row(_live(next(found, None))))

    @transaction.atomic
    def create(self, request: Request, patient_id: int) -> Response:
        """Adds an entry. Sending it again with the same `id` adds nothing, and gives 200."""
        data = self._validated(request.data)
        key = str(data.pop("id"))
        stored = writes.locked(self.patient, self.model, key)
        if stored and stored.deleted and self.model is not CheckIn:
            raise Conflict({"id": [f"{key} has been deleted."]})
        if stored is None or stored.deleted:
            return Response(self._save(key, stored, data), status=201)
        if any(getattr(stored, name) != value for name, value in data.items()):
            raise Conflict({"id": [f"{key} already exists with other values. Use PATCH."]})
        return Response(reads.as_row(stored))

    @transaction.atomic
    def partial_update(self, request: Request, patient_id: int, id: str) -> Response:
        """Changes the given fields. With `version`, gives 409 if the entry has moved on."""
        stored = _live(writes.locked(self.patient, self.model, id.lower()))
        given = dict(request.data)
        expected = given.get("version", stored.version)
        if type(expected) not in (int, float):
            raise exceptions.ValidationError({"version": ["Send a number."]})
        if expected != stored.version:
            raise Conflict({"version": [f"The entry is now at version {stored.version}."]})
        data = self._validated({**stored.written(), **given, "id": id}, changed=set(given))
        changed = {name: data[name] for name in stored.written() if name in given}
        return Response(self._save(stored.key, stored, changed))

    @transaction.atomic
    def destroy(self, request: Request, patient_id: int, id: str) -> Response:
        """Deletes an entry."""
        stored = _live(writes.locked(self.patient, self.model, id.lower()))
        self._save(stored.key, stored, {"deleted": True})
        return Response(status=204)

    def _validated(self, data: Any, **context: Any) -> dict[str, Any]:
        check_types(self.serializer_class, self.request.data)
        return checked(self.serializer_class, data, patient=self.patient, **context)

    def _save(self, key: str, stored: Entry | None, data: dict[str, Any]) -> dict[str, Any]:
        try:
            entry = writes.put_locked(
                self.patient, self.model, key, stored, data, self.request.user
            )
        except OverLimitError as error:
            raise exceptions.ValidationError({"id": error.messages}) from error
        return reads.as_row(entry)


def _live(entry: Entry | None) -> Entry:
    if entry is None or entry.deleted:
        raise exceptions.NotFound
    return entry
