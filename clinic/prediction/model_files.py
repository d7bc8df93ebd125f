"""Loads model files from the database, and keeps the served ones in memory."""

import hashlib
import logging
import time
from typing import Any

from django.db import DatabaseError

from clinic.models import ModelVersion
from clinic.prediction import versions
from clinic.prediction.registry import served_model
from diary.models import Clinic
from ml import persistence
from ml.lifecycle import Hyperparameters

MOST_LOADED = 16
RETRY_SECONDS = 60

logger = logging.getLogger(__name__)
loaded: dict[tuple[int, str], Any] = {}  # By id and hash, the most recently used last.
retry_at: dict[tuple[int, str], float] = {}


class CorruptError(ValueError):
    """The stored bytes are not those that were written."""


def pack(model: Any) -> dict[str, bytes | str]:
    file = persistence.dumps(model)
    return {"file": file, "sha256": hashlib.sha256(file).hexdigest()}


def load_served(clinic: Clinic, family: str) -> tuple[Any, int | None]:
    """Return the served model and its number, or None twice while there is none that loads."""
    version = served_model(clinic, family)
    if version is None or time.monotonic() < retry_at.get((version.pk, version.sha256), 0):
        return None, None
    try:
        model = _cached(version.pk, version.sha256)
    except DatabaseError:
        raise  # Says nothing about the file.
    except ModelVersion.DoesNotExist:
        return None, None  # A patient withdrew just now.
    except Exception as error:
        logger.error(
            "Version %s of clinic %s does not load: %r", version.number, clinic.slug, error
        )
        if isinstance(error, CorruptError):
            versions.discard_file(version)
        else:  # The file is as it was written, so the fault is this installation's.
            retry_at[version.pk, version.sha256] = time.monotonic() + RETRY_SECONDS
            versions.note_load_error(version, type(error).__name__)
        return None, None
    versions.note_load_error(version, "")
    if version.pinned and clinic.pins.filter(family=family, hyperparameters=b"").exists():
        versions.keep_hyperparameters(version, persistence.dumps(model.hyperparameters()))
    return model, version.number


def orphaned_pin(clinic: Clinic, family: str) -> Hyperparameters | None:
    """Load the hyperparameters of a pinned version that is gone, until it has a successor."""
    pin = versions.orphaned_pin(clinic, family)
    return persistence.loads(bytes(pin.hyperparameters)) if pin and pin.hyperparameters else None


def unload_unused() -> None:
    """Forget models that no longer serve, so that a deleted one's rows leave the worker's memory."""
    if keys := set(loaded):
        served = ModelVersion.objects.filter(pk__in=[pk for pk, _ in keys], served=True)
        for key in keys - set(served.values_list("pk", "sha256")):
            loaded.pop(key, None)


def _cached(pk: int, sha256: str) -> Any:
    model = loaded.pop((pk, sha256), None)
    loaded[pk, sha256] = model = _load(pk, sha256) if model is None else model
    for key in list(loaded)[:-MOST_LOADED]:
        loaded.pop(key, None)
    return model


def _load(pk: int, sha256: str) -> Any:
    file = bytes(ModelVersion.objects.get(pk=pk).file)
    if hashlib.sha256(file).hexdigest() != sha256:
        raise CorruptError("The file does not match its hash.")
    return persistence.loads(file)
