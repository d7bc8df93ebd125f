from typing import Any

import orjson
from rest_framework import exceptions, parsers, renderers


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
