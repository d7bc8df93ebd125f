"""The phone app's shell. It holds no patient data, so the service worker may keep it."""

import hashlib
import json
from functools import cache
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.templatetags.static import static
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from diary.accounts import diary_cookie

PACKAGE = Path(__file__).parent.parent
STATIC = PACKAGE / "static"


@cache
def _assets(*patterns: str) -> list[str]:
    paths = (path for pattern in patterns for path in STATIC.glob(pattern))
    return sorted(static(path.relative_to(STATIC).as_posix()) for path in paths)


@cache
def _version() -> str:
    files = (
        path for name in ("static", "templates", "locale") for path in (PACKAGE / name).rglob("*.*")
    )
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(files)))).hexdigest()[:12]


@login_not_required
def shell(request: HttpRequest) -> HttpResponse:
    modules = _assets("diary/app/**/*.js", "diary/push.js")
    return render(request, "diary/app.html", {"modules": modules, "cookie": diary_cookie.name()})


@login_not_required
def service_worker(request: HttpRequest) -> HttpResponse:
    files = _assets("diary/app/**/*.js", "diary/*.js", "diary/*.css", "diary/*.svg")
    release = {
        "cache": f"diary-{_version()}-{get_language()}",
        "files": [reverse("diary:app"), reverse("diary:translations"), *files],
    }
    context = {"release": json.dumps(release)}
    return render(request, "diary/service-worker.js", context, content_type="text/javascript")


@login_not_required
def manifest(request: HttpRequest) -> JsonResponse:
    return JsonResponse(
        {
            "name": "Cephalog",
            "description": _("Your headache diary"),
            "start_url": reverse("diary:app"),
            "display": "standalone",
            # Dark for everyone: a white splash screen hurts during an attack.
            "background_color": "#111716",
            "theme_color": "#111716",
            "icons": [
                {"src": static("diary/icon.svg"), "sizes": "any", "type": "image/svg+xml"},
                {"src": static("diary/icon.png"), "sizes": "512x512", "purpose": "any maskable"},
            ],
        },
        content_type="application/manifest+json",
    )
