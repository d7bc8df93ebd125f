"""What a token's requests find. Resources are built when asked for, so none can be stale."""

from collections.abc import Collection
from functools import reduce
from operator import or_
from typing import NamedTuple

from django.db.models import QuerySet

from clinic.fhir import dates, parameters, resources
from clinic.fhir.codes import Json
from clinic.fhir.errors import RequestError
from clinic.models import FhirToken
from diary.models import Patient

Query = list[tuple[str, str]]

USUAL_COUNT, MOST_COUNT = 100, 1000
MOST_VALUES = 20


class Found(NamedTuple):
    """One page of a search's results."""

    resources: list[Json]
    total: int
    patients: list[Patient]  # Whose records were read.
    cursor: str = ""  # Empty on the last page.


class Paging:
    """Which page a request asks for, and the rest of its query.

    The cursor is the last result's place in the order, so new entries do not shift pages.
    """

    def __init__(self, query: Query) -> None:
        self.count, self.cursor = USUAL_COUNT, ""
        self.rest: Query = []
        for name, value in query:
            if name == "_count":
                self.count = min(_number(name, value), MOST_COUNT)
            elif name == "_cursor":
                self.cursor = value
            else:
                self.rest.append((name, value))
        if sum(len(parameters.alternatives(*pair)) for pair in self.rest) > MOST_VALUES:
            raise RequestError(f"A search takes at most {MOST_VALUES} values.")


def read(token: FhirToken, kind: str, resource_id: str) -> tuple[Json, Patient]:
    _allow(token, kind)
    for patient in _patients(token).filter(parameters.owner_of(resource_id)):
        for resource in resources.of_patients([patient], [kind]):
            if resource["id"] == resource_id:
                return resource, patient
    raise RequestError(f"There is no such {kind}.", 404)


def search(token: FhirToken, kind: str, paging: Paging) -> Found:
    _allow(token, kind)
    choosers, filters = parameters.choosers(kind), parameters.FILTERS[kind]
    patients, tests = _patients(token), []
    for name, given in paging.rest:
        if name not in choosers | filters:
            raise _unknown(name, choosers | filters)
        values = parameters.alternatives(name, given)
        if name in choosers:
            chosen = (choosers[name](value, token.maker.clinic.slug) for value in values)
            patients = patients.filter(reduce(or_, chosen))
        if name in filters:
            tests.append([filters[name].matcher(value) for value in values])
    if kind == "Patient":
        return _page_of_patients(patients, paging)
    if not token.patient_id and not any(name in choosers for name, _ in paging.rest):
        raise RequestError("Name a patient, with `patient` or `patient.identifier`.")
    found = [
        resource
        for resource in resources.of_patients(list(patients), [kind])
        if all(any(test(resource) for test in either) for either in tests)
    ]
    return _page(found, list(patients), paging)


def everything(token: FhirToken, patient_id: str, paging: Paging) -> Found:
    _, patient = read(token, "Patient", patient_id)
    asked = []
    for name, given in paging.rest:
        if name != "_type":
            raise _unknown(name, ["_type"])
        asked += parameters.alternatives(name, given)
    for kind in asked:
        _allow(token, kind)
    return _page(list(resources.of_patients([patient], asked or token.types)), [patient], paging)


def _allow(token: FhirToken, kind: str) -> None:
    if kind not in resources.TYPES:
        raise RequestError(f"The resource types here are {', '.join(resources.TYPES)}.", 404)
    if kind not in token.types:
        raise RequestError(f"This token may not read {kind}.", 403)


def _patients(token: FhirToken) -> QuerySet[Patient]:
    patients = token.maker.clinic.patients.order_by("pk")
    return patients.filter(pk=token.patient_id) if token.patient_id else patients


def _page_of_patients(patients: QuerySet[Patient], paging: Paging) -> Found:
    after = _number("_cursor", paging.cursor or "0")
    rows = list(patients.filter(pk__gt=after)[: paging.count + 1])
    shown = rows[: paging.count]
    found = list(resources.of_patients(shown, ["Patient"]))
    cursor = str(shown[-1].pk) if shown and rows != shown else ""
    return Found(found, patients.count(), shown, cursor)


def _page(found: list[Json], patients: list[Patient], paging: Paging) -> Found:
    rest = sorted((row for row in found if _place(row) > paging.cursor), key=_place)
    shown = rest[: paging.count]
    cursor = _place(shown[-1]) if 0 < len(shown) < len(rest) else ""
    return Found(shown, len(found), patients, cursor)


def _place(resource: Json) -> str:
    kind = resources.TYPES.index(resource["resourceType"])
    return f"{kind}.{dates.first(resource)[:19]}.{resource['id']}"


def _number(name: str, value: str) -> int:
    if not value.isdecimal() or len(value) > 18:
        raise RequestError(f"`{name}` is not a whole number.")
    return int(value)


def _unknown(name: str, known: Collection[str]) -> RequestError:
    return RequestError(f"`{name}` is not supported here. Use: {', '.join(known)}, _count.")
