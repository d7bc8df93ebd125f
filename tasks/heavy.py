"""The sweeps for training and large imports. The worker holds the lease, and a child works."""

from django.conf import settings
from django.utils import translation

from diary.imports import uploads
from diary.models import Import, Job
from diary.work import jobs
from tasks import child


def train_due() -> None:
    jobs.run_due(lambda job: child.call(train, job.pk))


def import_due() -> None:
    uploads.run_due(lambda source: child.call(work_on_import, source.pk))


def train(job_id: int) -> str:
    from clinic.prediction import training

    return training.retrain(Job.objects.select_related("clinic").get(pk=job_id))


def work_on_import(import_id: int) -> str:
    for source in Import.objects.filter(pk=import_id):  # It may have been discarded.
        language = source.patient.language if source.patient and source.by_patient else ""
        with translation.override(language or settings.LANGUAGE_CODE):
            uploads.work(source)
    return ""
