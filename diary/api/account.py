"""Tokens, and the settings that only the patient may change."""

import re
from datetime import time
from functools import cached_property
from typing import Any

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import get_language
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from diary.accounts import access, devices, second_factor
from diary.accounts.patient_view import PatientView
from diary.api import responses
from diary.api.parameters import validated
from diary.models import Patient, User
from diary.phone import reminders
from diary.record import fields
from diary.work import push
from diary.work.serializers import Subscription

LOCK_SECONDS = 300
CLOCK_TIME = r"^([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?$"


class Credentials(fields.Strict):
    email = serializers.EmailField()
    password = serializers.CharField(trim_whitespace=False, max_length=1000)
    code = serializers.CharField(
        default="", max_length=20, help_text="For staff: from their authenticator app."
    )
    name = serializers.CharField(
        default="", max_length=100, help_text="Shown on the account page, where it can be revoked."
    )


@extend_schema_field({"type": "string", "pattern": CLOCK_TIME, "examples": ["20:00"]})
class ClockTime(serializers.TimeField):
    """Has no offset, unlike OpenAPI's `time`. DRF would drop one without a word."""

    def to_internal_value(self, value: Any) -> time:
        if not (isinstance(value, str) and re.match(CLOCK_TIME, value)):
            self.fail("invalid", format="hh:mm[:ss]")
        return super().to_internal_value(value)


class Preferences(fields.Strict):
    reminder_time = ClockTime(allow_null=True, help_text="Local. Null turns it off.")
    reminds_by_email = serializers.BooleanField()
    allows_training = serializers.BooleanField(help_text="Consent to train the clinic's models.")
    email_available = serializers.BooleanField(read_only=True)
    push_key = serializers.CharField(read_only=True, help_text="The server's VAPID public key.")
    push_endpoints = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="Where reminders are pushed to."
    )


class TokenView(APIView):
    def get_permissions(self) -> Any:
        return [] if self.request.method == "POST" else super().get_permissions()

    def perform_authentication(self, request: Request) -> None:
        """Left until needed, so that an expired token does not block asking for a new one."""

    @extend_schema(request=Credentials, responses={201: responses.Token})
    def post(self, request: Request) -> Response:
        """Trades a password for a token. Send it as `Authorization: Bearer …`."""
        given = validated(Credentials(data=request.data))
        try:
            user = _identify(request._request, given["email"], given["password"], given["code"])
        except ValidationError as error:
            if error.code == "too_many_login_attempts":
                raise exceptions.Throttled(LOCK_SECONDS, "Too many failed sign-ins.") from error
            raise exceptions.AuthenticationFailed(error.messages[0]) from error
        secret, token = devices.issue_token(user, given["name"])
        return Response({"token": secret, "expires_at": token.expires_at}, status=201)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Revokes the token that this request carries."""
        if request.auth is None:
            raise exceptions.ValidationError({"Authorization": ["Send the token to revoke."]})
        devices.revoke(request.auth)
        return Response(status=204)


def _identify(request: HttpRequest, email: str, password: str, code: str) -> User:
    user = get_adapter().authenticate(request, email=email, password=password)
    if user is None or not user.is_active:
        raise ValidationError("The e-mail address or password is wrong.")
    if access.is_former_staff(user):
        raise ValidationError("You are not on the staff of a clinic here. Ask for an invitation.")
    if second_factor.is_set_up(user):
        if not code:
            raise ValidationError("Also send `code`, from your authenticator app.")
        second_factor.check(user, code)
    elif second_factor.is_required(user):
        raise ValidationError("Sign in with a browser first, to set up your authenticator app.")
    return user


class OwnRecordView(PatientView):
    @cached_property
    def patient(self) -> Patient:
        return access.own_record(self.request.user, self.kwargs["patient_id"])

    @property
    def account(self) -> User:
        assert self.patient.user is not None
        return self.patient.user


class PreferencesView(OwnRecordView):
    serializer_class = Preferences

    def get(self, request: Request, patient_id: int) -> Response:
        """Reminders, and consent to training."""
        return Response(
            {
                "reminder_time": self.patient.reminder_time,
                "reminds_by_email": self.patient.reminds_by_email,
                "allows_training": self.patient.allows_training is not False,
                "email_available": settings.SENDS_EMAIL,
                "push_key": push.public_key(),
                "push_endpoints": push.endpoints(self.account),
            }
        )

    def patch(self, request: Request, patient_id: int) -> Response:
        """Changes the given preferences."""
        changes = validated(Preferences(data=request.data, partial=True))
        reminders.change_preferences(self.patient, request.user, language=get_language(), **changes)
        return self.get(request, patient_id)


class PushView(OwnRecordView):
    @extend_schema(request=Subscription, responses={204: None})
    def put(self, request: Request, patient_id: int) -> Response:
        """Sends reminders to this browser, until it unsubscribes from its push service."""
        push.subscribe(self.account, **validated(Subscription(data=request.data)))
        return Response(status=204)
