from django.db.models import QuerySet
from django.utils import timezone

from clinic.models import ModelVersion
from diary.models import Clinic, Forecast, Job


def model_versions(clinic: Clinic, family: str) -> QuerySet[ModelVersion]:
    return clinic.model_versions.filter(family=family).defer("file").order_by("-number")


def served_model(clinic: Clinic, family: str = Job.Kind.RECURRENCE) -> ModelVersion | None:
    return model_versions(clinic, family).filter(served=True).first()


def current_forecasts(clinic: Clinic) -> QuerySet[Forecast]:
    return Forecast.objects.filter(
        patient__clinic=clinic, probability__isnull=False, expires_at__gt=timezone.now()
    )
