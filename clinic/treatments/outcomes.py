from collections import defaultdict
from typing import Any

from django.db.models import Count, Q

from clinic.models import Snapshot
from clinic.treatments.rules import response
from diary.models import Clinic
from diary.rules import months


def cohort(clinic: Clinic) -> dict[str, int]:
    return Snapshot.objects.filter(patient__clinic=clinic, patient__discharged_on=None).aggregate(
        patients=Count("pk"),
        logging=Count("pk", filter=Q(logged_days__gte=months.LOGGED_DAYS_TO_PRORATE)),
        frequent=Count("pk", filter=Q(headache_days__gte=15)),
        toxin=Count("pk", filter=Q(on_toxin=True)),
    )


def by_treatment(clinic: Clinic) -> list[dict[str, Any]]:
    """Discharged patients count too: leaving out those who left would flatter the results."""
    levels = defaultdict(list)
    for outcomes in Snapshot.objects.filter(patient__clinic=clinic).values_list(
        "outcomes", flat=True
    ):
        for treatment, level in outcomes:
            levels[treatment].append(level)
    rows = []
    for treatment in sorted(
        levels, key=lambda name: ("cycle" not in name, "cycle" in name and len(name), name)
    ):
        known = [level for level in levels[treatment] if level is not None]
        rows.append(
            {
                "treatment": treatment,
                "treated": len(levels[treatment]),
                "assessed": len(known),
                "responders": [sum(level >= least for level in known) for least in response.LEVELS],
            }
        )
    return rows
