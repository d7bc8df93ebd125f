"""Stores what the clinic's response models predict for each patient's open or next cycle."""

from clinic.models import ResponseChance
from clinic.prediction import datasets, model_files, versions
from clinic.treatments.cycles import candidates, cycles_of
from diary.models import Job, Patient


def refresh(patients: list[Patient]) -> None:
    clinic = patients[0].clinic
    models, version = model_files.load_served(clinic, Job.Kind.RESPONSE)
    if version is None or not models.stages:
        return
    rows = ResponseChance.objects.filter(patient__in=patients, model_version=version)
    stored = dict(rows.values_list("patient", "values"))
    ids = set(
        candidates(clinic).filter(pk__in=[p.pk for p in patients]).values_list("pk", flat=True)
    )
    upcoming = {c.patient.pk: c.upcoming() for c in cycles_of([p for p in patients if p.pk in ids])}
    for stage, predictor in models.stages.items():
        stale = {
            pk: c for pk, c in upcoming.items() if c.stage == stage and stored.get(pk) != c.values
        }
        if cycles := list(stale.values()):
            found = predictor.explain(datasets.predictor_table(cycles), [c.person for c in cycles])
            results = [
                ResponseChance(pk, model_version=version, values=cycle.values, estimate=estimate)
                for (pk, cycle), estimate in zip(stale.items(), found, strict=True)
            ]
            versions.store_results(results, clinic, Job.Kind.RESPONSE, version)
