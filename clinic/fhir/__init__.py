"""The record as FHIR R4 (4.0.1). docs/fhir.md describes the mapping and the endpoint."""
