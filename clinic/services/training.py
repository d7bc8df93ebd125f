"""The one life cycle. A model family is a way to read its tables, and a way to train on them."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from importlib.metadata import version as installed
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import ml
from clinic import datasets
from clinic.selectors.registry import model_versions
from clinic.services import model_files, versions
from diary.models import Clinic, Job
from diary.services import jobs
from ml import diagnosis, recurrence, response
from ml.lifecycle import Training

logger = logging.getLogger(__name__)


class Family(NamedTuple):
    tables: Callable[[Clinic], Sequence[pd.DataFrame]]  # Without patients who declined.
    train: Callable[..., Training]  # Takes those tables, `current` and `progress`.


FAMILIES: dict[str, Family] = {
    Job.Kind.RECURRENCE: Family(datasets.training_diaries, recurrence.train),
    Job.Kind.RESPONSE: Family(datasets.training_cycles, response.train),
    Job.Kind.DIAGNOSIS: Family(datasets.training_cases, diagnosis.train),
}


def retrain_due() -> None:
    jobs.run_due(retrain)


def retrain(job: Job, *, force: bool = False) -> str:
    """Returns what happened. It trains outside any transaction, so that patients can keep writing."""
    clinic, family = job.clinic, FAMILIES[job.kind]

    def progress(step: str) -> None:
        logger.info("%s, %s: %s", clinic.slug, job.kind, step)
        jobs.report(job, step)

    current, _ = model_files.load_served(clinic, job.kind)
    tables = family.tables(clinic)
    fingerprint, latest = _fingerprint(tables), model_versions(clinic, job.kind).first()
    if latest and latest.fingerprint == fingerprint and not force:
        return f"Nothing has changed since version {latest.number}, so training was skipped."

    training = family.train(*tables, current=current, progress=progress)
    version = versions.add(
        clinic,
        job.kind,
        after=latest.number if latest else 0,
        fingerprint=fingerprint,
        may_serve=training.replaces_current,
        **{
            name: getattr(training, name)
            for name in ("method", "reason", "patients", "rows", "report")
        },
        **model_files.pack(training.model),
    )
    # The page shows this until the next run, so it must stay true after a roll-back.
    if not training.replaces_current:
        return f"Version {version.number} was trained, but not accepted."
    if training.method in (recurrence.RunningRate.method, "rules"):
        return f"Version {version.number} has no usable model, only the baseline."
    return f"Version {version.number} was trained and accepted."


def _fingerprint(tables: Sequence[pd.DataFrame]) -> str:
    """Changes with the data, with the code that trains on it, and with the learners."""
    digest = hashlib.sha256(f"{installed('scikit-learn')} {installed('lightgbm')}".encode())
    for path in sorted(Path(ml.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    for table in tables:
        digest.update(pd.util.hash_pandas_object(table).to_numpy().tobytes())
    return digest.hexdigest()
