"""A simulated clinic with a pinned model of each family. `make.py` and the tests run these steps."""

import io
import json
import re
from datetime import datetime

import time_machine
from django.core.management import call_command
from django.utils import timezone

from clinic.diagnosis.cases import import_cases
from clinic.models import Case, ModelVersion, Opinion, ResponseChance
from clinic.prediction import scoring
from clinic.treatments.cohort import import_cycles
from deploy.demo import cases, cohort, simulated, stories
from diary.accounts import clinics
from diary.models import Clinic, Forecast, Job, TrainingSet, User
from tests.diary.accounts.helpers import make_staff, signed_in

RESULTS = {
    Forecast: ("status", "probability", "reasons", "outlook", "model", "model_version"),
    ResponseChance: ("model_version", "values", "estimate"),
    Opinion: ("model_version", "headaches"),
}


def retrain(*arguments):
    call_command("retrain", *arguments, clinic="simulated", stdout=io.StringIO())


def predictions():
    """What the models have said of each patient, by table and patient."""
    return {
        model._meta.db_table: {
            row.pop("patient__reference"): row
            for row in model.objects.values("patient__reference", *columns)
        }
        for model, columns in RESULTS.items()
    }


def models_page(family, **form):
    browser = signed_in(User.objects.get())
    send = browser.post if form else browser.get
    return send(f"/clinic/simulated/models/{family}", form, HTTP_HOST="localhost").content.decode()


def figures():
    """The decimal figures in the tables of each family's Models page."""
    return {
        family: re.findall(r"<td[^>]*>(-?\d+\.\d[^<]*)<", models_page(family))
        for family in Job.Kind.values
    }


def train_and_pin():
    """Prints the time, and what the pinned models predicted then."""
    clinic = clinics.create_clinic("simulated", "Simulated clinic", kind=Clinic.Kind.SIMULATED)
    plots = [
        stories.twelve_week_review,
        stories.toxin_failure,
        stories.authorisation_ending,
        stories.relapse,
        stories.first_visit,
        stories.between_two_diagnoses,
    ]
    simulated.populate(clinic, 30, days=210, stories=plots)
    import_cases(clinic, cases.past_cases())
    clinic.cases.update(state=Case.State.IN_LIBRARY)
    import_cycles(clinic, cohort.past_cycles())
    retrain()
    make_staff(clinic, "administrator")
    for family in Job.Kind.values:
        models_page(family, action="pin", version=1)
    pinned = ModelVersion.objects.filter(pinned=True).exclude(method__in=ModelVersion.BASELINES)
    assert pinned.count() == len(Job.Kind), "Each family needs a model that beats its baseline."
    print(
        json.dumps(
            {"at": timezone.now().isoformat(), "predictions": predictions(), "figures": figures()}
        )
    )


def restore_and_score(backup, at, *, withdraw=False):
    """Prints what the restored models predict at that time, and which versions are pinned.

    With `withdraw`, the pinned versions are then deleted as a withdrawal does it, and retrained.
    """
    with time_machine.travel(datetime.fromisoformat(at)):
        call_command("restore", backup, stdout=io.StringIO())
        for model in RESULTS:
            model.objects.all().delete()
        scoring.score_clinic(Clinic.objects.get())
        if withdraw:
            TrainingSet.objects.all().delete()
            retrain()
        pinned = dict(ModelVersion.objects.filter(pinned=True).values_list("family", "number"))
        print(json.dumps({"predictions": predictions(), "figures": figures(), "pinned": pinned}))
