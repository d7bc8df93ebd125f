from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]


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
