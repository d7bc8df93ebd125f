from django.utils import timezone

from clinic.fhir import parameters
from clinic.fhir.bundles import base_url
from clinic.fhir.codes import Json

_EVERYTHING = {
    "name": "everything",
    "definition": "http://hl7.org/fhir/OperationDefinition/Patient-everything",
}


def statement() -> Json:
    server = {
        "mode": "server",
        "security": {"description": "A bearer token, made by a clinic’s administrator."},
        "resource": [_resource(kind) for kind in parameters.FILTERS],
    }
    return {
        "resourceType": "CapabilityStatement",
        "status": "active",
        "date": timezone.now().date().isoformat(),
        "kind": "instance",
        "software": {"name": "Cephalog"},
        "implementation": {"description": "Headache diaries, read-only", "url": base_url()},
        "fhirVersion": "4.0.1",
        "format": ["json"],
        "rest": [server],
    }


def _resource(kind: str) -> Json:
    types = {
        name: "reference" if name in ("patient", "subject") else "token"
        for name in parameters.choosers(kind)
        if "." not in name  # A chain is not a parameter of its own.
    } | {name: found.type for name, found in parameters.FILTERS[kind].items()}
    return {
        "type": kind,
        "interaction": [{"code": "read"}, {"code": "search-type"}],
        "searchParam": [{"name": name, "type": of} for name, of in types.items()],
        **({"operation": [_EVERYTHING]} if kind == "Patient" else {}),
    }
