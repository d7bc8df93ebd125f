from functools import cached_property
from typing import Any

from rest_framework.request import Request
from rest_framework.views import APIView

from diary.accounts import access, audit
from diary.accounts.audit_actions import Action
from diary.models import Patient


class PatientView(APIView):
    """The base of every API endpoint under one patient. It authorises the caller, and audits staff."""

    @cached_property
    def patient(self) -> Patient:
        return access.patient(self.request.user, self.kwargs["patient_id"])

    @property
    def is_own_record(self) -> bool:
        return self.patient.user_id == self.request.user.pk

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # The patient is looked up first, so that an outsider gets 404 whatever else is wrong.
        if not self.is_own_record:
            audit.log(Action.RECORD_READ, self.patient, request.user, path=request.path)
