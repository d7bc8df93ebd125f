"""The record as FHIR R4 (4.0.1). docs/fhir.md describes the mapping and the endpoint."""

from clinic.fhir.bundles import bundle

__all__ = ["bundle"]
