"""Wraps resources in Bundles."""

from collections.abc import Iterator
from itertools import chain, islice

import orjson
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from clinic.fhir import resources
from clinic.fhir.codes import Json
from clinic.fhir.subject import subjects
from clinic.patients.batches import in_batches
from diary.models import Patient

ENTRIES_A_PIECE = 200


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
    batches = in_batches(patients.select_related("clinic"))
    for subject in chain.from_iterable(map(subjects, batches)):
        remaining = resources.about(subject, types)
        while entries := [entry(resource, base) for resource in islice(remaining, ENTRIES_A_PIECE)]:
            yield (b',"entry":[\n' if is_empty else b",\n") + orjson.dumps(entries)[1:-1]
            is_empty = False
    yield b"}\n" if is_empty else b"\n]}\n"
