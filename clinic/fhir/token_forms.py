from typing import Any

from django import forms

from clinic.fhir.resources import TYPES
from clinic.pages.fields import PatientField
from diary.models import Clinic

USUAL_DAYS, MOST_DAYS = 90, 365


class TokenForm(forms.Form):
    name = forms.CharField(
        label="System",
        max_length=100,
        help_text="Patients see this name when it reads their record.",
    )
    types = forms.MultipleChoiceField(
        label="It may read",
        choices=[(kind, kind) for kind in TYPES],
        widget=forms.CheckboxSelectMultiple,
    )
    patient = PatientField(
        label="Only this patient",
        required=False,
        help_text="Their reference. Leave it empty for every patient.",
    )
    days = forms.IntegerField(
        label="Days until it expires", min_value=1, max_value=MOST_DAYS, initial=USUAL_DAYS
    )

    def __init__(self, data: Any, clinic: Clinic) -> None:
        super().__init__(data)
        self.fields["patient"].clinic = clinic  # type: ignore[attr-defined]
