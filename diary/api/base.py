from datetime import date
from functools import cached_property
from typing import Any

from rest_framework import serializers
from rest_framework.views import APIView

from diary.accounts import access, audit
from diary.accounts.audit_actions import Action
from diary.models import Patient
from diary.record.fields import check_types, checked


class PatientView(APIView):
    """For URLs under one patient."""

    @cached_property
    def patient(self) -> Patient:
        return access.patient(self.request.user, self.kwargs["patient_id"])

    def initial(self, request: Any, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # Looked up first, so that an outsider gets 404 whatever else is wrong with the request.
        if self.patient.user_id != request.user.pk:
            audit.log(Action.RECORD_READ, self.patient, request.user, path=request.path)

    def period(self) -> tuple[date, date]:
        check_types(Period, self.request.query_params)
        bounds = checked(Period, self.request.query_params)
        return bounds.get("first", date.min), bounds.get("last", date.max)


class Period(serializers.Serializer):
    first = serializers.DateField(required=False, help_text="The first date to include.")
    last = serializers.DateField(required=False, help_text="The last date to include.")


def validated(serializer: serializers.BaseSerializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    check_types(type(serializer), serializer.initial_data)
    return dict(serializer.validated_data)
