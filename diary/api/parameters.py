"""Validates what a request sends."""

from datetime import date
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from diary.record.fields import check_types


class Period(serializers.Serializer):
    first = serializers.DateField(required=False, help_text="The first date to include.")
    last = serializers.DateField(required=False, help_text="The last date to include.")


def period(request: Request) -> tuple[date, date]:
    """The first and last dates that the query asks for."""
    bounds = validated(Period(data=request.query_params)) if request.query_params else {}
    return bounds.get("first", date.min), bounds.get("last", date.max)


def validated(serializer: serializers.BaseSerializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    check_types(serializer, serializer.initial_data)
    return dict(serializer.validated_data)
