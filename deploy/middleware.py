from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware

View = Callable[[HttpRequest], HttpResponse]


class _Unpadded(GZipMiddleware):
    max_random_bytes = 0


def compress(get_response: View) -> Callable[[HttpRequest], HttpResponseBase]:
    """Compresses replies. All but static files are padded, to hide the length of their secrets."""
    padded, unpadded = GZipMiddleware(get_response), _Unpadded(get_response)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        gzip = unpadded if request.path.startswith(settings.STATIC_URL) else padded
        return gzip.process_response(request, get_response(request))

    return middleware


def keep_private(get_response: View) -> View:
    """Keeps patient data out of browser and proxy caches, and out of the length of a reply."""

    def middleware(request: HttpRequest) -> HttpResponse:
        # BREACH needs a compressed reply to a request that another site has made.
        if request.META.get("HTTP_SEC_FETCH_SITE") in ("cross-site", "same-site"):
            request.META.pop("HTTP_ACCEPT_ENCODING", None)
        response = get_response(request)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def find_client_address(get_response: View) -> View:
    """Puts the address that the outermost proxy saw in REMOTE_ADDR, which the rate limits count by."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.PROXIES and (forwarded := request.META.get("HTTP_X_FORWARDED_FOR")):
            # The list is shorter if a request skipped a proxy, or one did not trust the one before.
            request.META["REMOTE_ADDR"] = forwarded.split(",")[-settings.PROXIES :][0].strip()
        return get_response(request)

    return middleware
