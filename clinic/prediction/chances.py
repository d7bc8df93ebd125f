"""Asks the clinic's response models about each patient's open or next cycle."""

from clinic.models import ResponseChance
from clinic.prediction import datasets, model_files, versions
from clinic.treatments.cycles import candidates, cycles_of
from diary.models import Job, Patient


def refresh(patients: list[Patient]) -> None:
    model, version = model_files.load_served(patients[0].clinic, Job.Kind.RESPONSE)
    if version is None or not model.stages:
        return
    stored = {
        row.pk: (row.model_version, row.values)
        for row in ResponseChance.objects.filter(patient__in=patients)
    }
    asked = set(
        candidates(patients[0].clinic)
        .filter(pk__in=[p.pk for p in patients])
        .values_list("pk", flat=True)
    )
    upcoming = {
        c.patient.pk: c.upcoming() for c in cycles_of([p for p in patients if p.pk in asked])
    }
    for stage, predictor in model.stages.items():
        stale = {
            pk: cycle
            for pk, cycle in upcoming.items()
            if cycle.stage == stage and stored.get(pk) != (version, cycle.values)
        }
        if not stale:
            continue
        cycles = list(stale.values())
        estimates = predictor.explain(datasets.predictor_table(cycles), [c.person for c in cycles])
        rows = [
            {"patient_id": pk, "model_version": version, "values": cycle.values, "estimate": found}
            for (pk, cycle), found in zip(stale.items(), estimates, strict=True)
        ]
        versions.store_results(ResponseChance, rows, patients[0].clinic, Job.Kind.RESPONSE, version)
