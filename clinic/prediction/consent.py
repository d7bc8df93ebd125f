from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Lower

from diary.models import Clinic


def without_declined(rows: QuerySet[Any], clinic: Clinic) -> QuerySet[Any]:
    """Leave out the imported rows under the reference of a patient who declined training."""
    declined = clinic.patients.filter(allows_training=False).values_list(Lower("reference"))
    return rows.alias(plain=Lower("reference")).exclude(plain__in=declined)
