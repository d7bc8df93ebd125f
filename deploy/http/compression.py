"""Compresses replies."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware

from deploy.middleware import View


class _Unpadded(GZipMiddleware):
    max_random_bytes = 0


def compress(get_response: View) -> Callable[[HttpRequest], HttpResponseBase]:
    """Compresses replies. All but static files are padded, to hide the length of their secrets."""
    padded, unpadded = GZipMiddleware(get_response), _Unpadded(get_response)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        gzip = unpadded if request.path.startswith(settings.STATIC_URL) else padded
        return gzip.process_response(request, get_response(request))

    return middleware
