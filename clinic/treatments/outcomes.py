"""A clinic's results as a whole, from its patients' snapshots."""

from collections import defaultdict
from math import inf
from typing import NamedTuple

from django.db.models import Count, Q

from clinic.models import Snapshot
from clinic.treatments.rules import response
from diary.models import Clinic
from diary.rules import months


class Outcome(NamedTuple):
    """How many patients responded to one treatment."""

    treatment: str
    treated: int
    assessed: int  # Those who kept enough diary.
    responders: list[int]  # At each of `response.LEVELS`.


def cohort(clinic: Clinic) -> dict[str, int]:
    """Counts the clinic's current patients, and some groups among them."""
    return Snapshot.objects.filter(patient__clinic=clinic, patient__discharged_on=None).aggregate(
        patients=Count("pk"),
        logging=Count("pk", filter=Q(logged_days__gte=months.LOGGED_DAYS_TO_PRORATE)),
        frequent=Count("pk", filter=Q(headache_days__gte=15)),
        toxin=Count("pk", filter=Q(on_toxin=True)),
    )


def by_treatment(clinic: Clinic) -> list[Outcome]:
    """Counts responders. Discharged patients are in, since dropping them would flatter results."""
    snapshots = Snapshot.objects.filter(patient__clinic=clinic)
    levels = defaultdict(list)
    for outcomes in snapshots.values_list("outcomes", flat=True):
        for treatment, level in outcomes:
            levels[treatment].append(level)
    rows: list[Outcome] = []
    # BoNT-A's cycles come first, and by length so that cycle 10 follows cycle 9.
    for treatment in sorted(levels, key=lambda name: (len(name) if "cycle" in name else inf, name)):
        known = [level for level in levels[treatment] if level is not None]
        responders = [sum(level >= least for level in known) for least in response.LEVELS]
        rows.append(Outcome(treatment, len(levels[treatment]), len(known), responders))
    return rows
