from collections.abc import Iterator
from itertools import islice

import orjson
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from clinic.fhir import resources
from clinic.fhir.codes import Json
from diary.models import Patient

BATCH = 200


def base_url() -> str:
    return f"{settings.PUBLIC_URL}/fhir"


def head(kind: str) -> Json:
    now = timezone.now().isoformat(timespec="seconds")
    return {"resourceType": "Bundle", "type": kind, "timestamp": now}


def entry(resource: Json, base: str) -> Json:
    return {"fullUrl": f"{base}/{resource['resourceType']}/{resource['id']}", "resource": resource}


def bundle(patients: QuerySet[Patient], *, with_risk: bool = True) -> Iterator[bytes]:
    """One Bundle as JSON, a piece at a time. The caller authorises and audits it."""
    types = [kind for kind in resources.TYPES if with_risk or kind != "RiskAssessment"]
    base, is_empty = base_url(), True
    yield orjson.dumps(head("collection"))[:-1]
    for patient in _each(patients):
        remaining = iter(resources.of_patient(patient, types))
        while entries := [entry(resource, base) for resource in islice(remaining, BATCH)]:
            yield (b',"entry":[\n' if is_empty else b",\n") + orjson.dumps(entries)[1:-1]
            is_empty = False
    yield b"}\n" if is_empty else b"\n]}\n"


def _each(patients: QuerySet[Patient]) -> Iterator[Patient]:
    """In batches, so that a slow download holds no cursor open."""
    rows, last = patients.select_related("clinic").order_by("pk"), 0
    while batch := list(rows.filter(pk__gt=last)[:BATCH]):
        yield from batch
        last = batch[-1].pk
