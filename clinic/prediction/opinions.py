"""Asks the clinic's classifiers about each finished intake."""

from typing import Any

from clinic.diagnosis.assessment import library
from clinic.models import Opinion
from clinic.prediction import datasets, model_files, versions
from diary.models import Clinic, Intake, Job, Patient
from diary.rules.intake import answers

MIN_ANSWERS = 10  # With fewer, a model would only repeat the share of each class.


def refresh(patients: list[Patient]) -> None:
    rows = Intake.objects.filter(patient__in=patients, deleted=False)
    intakes = {intake.patient_id: intake for intake in rows.order_by("revision")}
    if not intakes:
        return
    panel, version = model_files.load_served(patients[0].clinic, Job.Kind.DIAGNOSIS)
    if version is None:
        return
    current = set(
        Opinion.objects.filter(patient__in=intakes, model_version=version).values_list(
            "patient", "intake_revision"
        )
    )
    stale = [i for pk, i in intakes.items() if i.finished and (pk, i.revision) not in current]
    if not stale:
        return
    opinions = [
        Opinion(
            patient_id=i.patient_id, intake_revision=i.revision, model_version=version, headaches=[]
        )
        for i in stale
    ]
    asked = []
    for opinion, intake in zip(opinions, stale, strict=True):
        for case in answers.cases(intake.answers):
            opinion.headaches.append({"models": {}, "similar": []})
            if len(case) >= MIN_ANSWERS:
                asked.append((intake.patient_id, case, opinion.headaches[-1]))
    if asked:
        _ask(panel, patients[0].clinic, asked)
    results = [vars(opinion) for opinion in opinions]
    versions.store_results(Opinion, results, patients[0].clinic, Job.Kind.DIAGNOSIS, version)


def _ask(panel: Any, clinic: Clinic, asked: list[tuple[int, answers.Case, dict[str, Any]]]) -> None:
    """Fills in each headache. All go at once, since a model answers many as quickly as one."""
    people, cases, headaches = zip(*asked, strict=True)
    owners = dict(library(clinic).values_list("pk", "patient"))
    allowed = [{case for case, owner in owners.items() if owner != pk} for pk in people]
    tables = datasets.case_tables(list(cases))
    found = panel.explain(tables), panel.similar_cases(tables["answers"], allowed)
    for headache, models, similar in zip(headaches, *found, strict=True):
        headache.update(models=models, similar=similar)
