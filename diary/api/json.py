from typing import Any

import orjson
from django.http import QueryDict
from rest_framework import exceptions, parsers, renderers, serializers

JSON_TYPES: list[tuple[Any, tuple[type, ...], str]] = [
    (serializers.BooleanField, (bool,), "Send true or false."),
    ((serializers.IntegerField, serializers.FloatField), (int, float), "Send a number."),
    ((serializers.CharField, serializers.UUIDField), (str,), "Send text."),
]


def type_problems(field: Any, value: Any) -> Any:
    """DRF would read 1 as true, "5" as 5 and 5 as "5". The schema allows none of them."""
    if isinstance(value, QueryDict):  # All text, but an empty filter would match everything.
        return {name: ["Give a value."] for name in field.fields if value.get(name) == ""}
    parts: dict[Any, Any] = {}
    if isinstance(field, serializers.Serializer) and type(value) is dict:
        parts = {name: field.fields[name] for name in value if name in field.fields}
    elif isinstance(field, serializers.DictField) and type(value) is dict:
        parts = dict.fromkeys(value, field.child)
    elif type(value) in (bool, int, float, str) and not field.read_only:
        for kind, types, problem in JSON_TYPES:
            if isinstance(field, kind) and type(value) not in types:
                return [problem]
    return {key: found for key, part in parts.items() if (found := type_problems(part, value[key]))}


class Parser(parsers.BaseParser):
    media_type = "application/json"

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            data = orjson.loads(stream.read())
            orjson.dumps(data)  # Refuses nesting past 254 levels, before anything recurses on it.
        except (orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
            raise exceptions.ParseError(f"The request is not valid JSON: {error}.") from error
        if not isinstance(data, dict):
            raise exceptions.ParseError("The request must be a JSON object.")
        return data


class Renderer(renderers.BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None
    ) -> bytes:
        # `default` turns lazily translated messages into text.
        return b"" if data is None else orjson.dumps(data, str, orjson.OPT_NON_STR_KEYS)
