"""The endpoints with which a phone locks a diary away, and opens it again."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from diary.accounts import access, diary_cookie, sign_outs
from diary.api import responses
from diary.api.parameters import validated
from diary.phone import locks
from diary.record import fields


def _detail() -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, max_length=254)


class HeldDiary(fields.Strict):
    uid = serializers.UUIDField(help_text="The patient’s.")
    sign_in = serializers.RegexField(
        diary_cookie.PATTERN, required=False, help_text="The diary cookie, as last seen."
    )
    email = _detail()
    clinic = _detail()
    reference = _detail()
    name = _detail()


class Ticket(fields.Strict):
    ticket = serializers.CharField(max_length=20_000)


class LockView(APIView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(request=HeldDiary, responses=responses.Standing)
    def post(self, request: Request) -> Response:
        """Says whether a device must hide the diary that it holds, and gives a key to lock it."""
        held = validated(HeldDiary(data=request.data))
        uid, sign_in = held.pop("uid"), held.pop("sign_in", None)
        session, seen_at = diary_cookie.parse(sign_in) if sign_in else (None, None)
        erased = sign_outs.is_erased(uid)
        return Response(
            {
                "signed_out": erased or sign_outs.has_ended(uid, session=session, seen_at=seen_at),
                "erased": erased,
                "lock": locks.new_lock(locks.Owner(str(uid), **held)),
            }
        )


class UnlockView(APIView):
    @extend_schema(request=Ticket, responses=responses.Unlocking)
    def post(self, request: Request) -> Response:
        """Gives the key of a locked diary, if it is the signed-in patient's."""
        user: Any = request.user
        asker = locks.Owner.of(access.own_patient(user), user.email)
        found = locks.unlock(validated(Ticket(data=request.data))["ticket"], asker=asker)
        return Response(asdict(found) if found else {"key": None, "record": None})
