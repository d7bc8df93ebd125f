from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.db.models import Q

from clinic.administration.audit.presenter import KINDS
from clinic.pages.fields import DateField, PatientField
from diary.accounts import audit_trail
from diary.models import Clinic


class AuditForm(forms.Form):
    patient = PatientField(label="Patient’s reference", required=False)
    person = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    kind = forms.ChoiceField(
        choices=[("", "Everything"), *((kind, kind) for kind in KINDS)], required=False
    )
    first = DateField(label="From", required=False)
    last = DateField(label="To", required=False)
    before = forms.RegexField(audit_trail.CURSOR, required=False)

    def __init__(self, data: Any, clinic: Clinic) -> None:
        super().__init__(data)
        self.clinic = self.fields["patient"].clinic = clinic  # type: ignore[attr-defined]
        staff = [(user.pk, user.label) for user in audit_trail.staff(clinic)]
        self.fields["person"].choices = [("", "Anyone"), *staff]  # type: ignore[attr-defined]

    def clean(self) -> None:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and last and last < first:
            self.add_error("last", "This is before the first date.")

    def period(self) -> Q:
        """Returns the filter for the chosen dates, as whole days by the clinic's clock."""
        zone, period = ZoneInfo(self.clinic.timezone), Q()
        if first := self.cleaned_data["first"]:
            period &= Q(at__gte=datetime.combine(first, time.min, zone))
        if last := self.cleaned_data["last"]:
            period &= Q(at__lt=datetime.combine(last + timedelta(1), time.min, zone))
        return period
