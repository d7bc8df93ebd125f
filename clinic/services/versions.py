"""Which model version a clinic serves. Pages call this, so it loads no model."""

from typing import Any

from django.db import transaction

from clinic.models import ModelVersion
from clinic.selectors.registry import model_versions
from diary.models import Clinic
from diary.services import audit, clinics, jobs

FILES_KEPT = 10  # Older versions keep their figures only, unless in use.
FAILED_TO_LOAD = "Its file failed to load, and was discarded."


@transaction.atomic
def add(clinic: Clinic, family: str, after: int = 0, **fields: Any) -> ModelVersion:
    """`after` is the latest version's number when the training began."""
    _lock(clinic)
    versions = model_versions(clinic, family)
    if twin := versions.filter(number__gt=after, fingerprint=fields["fingerprint"]).first():
        return twin  # From `retrain`, or from a worker that took over while this one stalled.
    number = (versions.values_list("number", flat=True).first() or 0) + 1
    version = clinic.model_versions.create(family=family, number=number, **fields)
    if version.may_serve and not versions.filter(pinned=True).exists():
        serve(version)
    versions.filter(number__lte=number - FILES_KEPT, served=False).update(file=b"", sha256="")
    return version


@transaction.atomic
def serve(version: ModelVersion, actor: Any = None, *, pinned: bool = False) -> None:
    _lock(version.clinic)
    versions = model_versions(version.clinic, version.family)
    versions.update(served=False, pinned=False)
    versions.filter(pk=version.pk).update(served=True, pinned=pinned)
    clinics.rescore_all(version.clinic)
    audit.log(
        "model.serve",
        version.clinic,
        actor,
        family=version.family,
        number=version.number,
        pinned=pinned,
    )


@transaction.atomic
def discard_file(version: ModelVersion) -> None:
    """For a file that no longer loads. The baseline serves until retraining ends."""
    gone = {"file": b"", "sha256": "", "served": False, "pinned": False}
    ModelVersion.objects.filter(pk=version.pk).update(**gone, reason=FAILED_TO_LOAD)
    model_versions(version.clinic, version.family).update(fingerprint="")
    clinics.rescore_all(version.clinic)
    jobs.request(version.clinic, version.family)


def _lock(clinic: Clinic) -> None:
    Clinic.objects.select_for_update(no_key=True).get(pk=clinic.pk)
