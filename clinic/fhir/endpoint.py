"""The read-only endpoint. It takes its own tokens only, and never a session or an API token."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import quote, urlencode

import orjson
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from clinic.fhir import bundles, capabilities, elements, search, tokens
from clinic.fhir.codes import Json
from clinic.fhir.errors import MEDIA_TYPE, RequestError
from clinic.models import FhirToken
from diary.accounts import audit
from diary.accounts.audit_actions import Action
from diary.accounts.signin import credentials
from diary.models import Patient

_JSON = (MEDIA_TYPE, "application/json", "application/json+fhir")
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 405: {"Allow": "GET, HEAD"}}


def fhir_view(view: Callable[..., Json]) -> Callable[..., HttpResponse]:
    @login_not_required
    @csrf_exempt
    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            _check(request)
            body, status = view(request, **kwargs), 200
        except RequestError as error:
            body, status = error.outcome(), error.status
        content_type = f"{MEDIA_TYPE}; charset=utf-8"
        return HttpResponse(orjson.dumps(body), content_type, status, headers=_HEADERS.get(status))

    return wrapper


@fhir_view
def metadata(request: HttpRequest) -> Json:
    return capabilities.statement()


@fhir_view
def read(request: HttpRequest, kind: str, resource_id: str) -> Json:
    token = _token(request)
    if _query(request):
        raise RequestError("A read takes no parameters.")
    resource, patient = search.read(token, kind, resource_id)
    _audit(token, [patient], kind)
    return resource


@fhir_view
def find(request: HttpRequest, kind: str) -> Json:
    token = _token(request)
    found = search.search(token, kind, search.Paging(_query(request)))
    _audit(token, found.patients, kind)
    return _searchset(request, found)


@fhir_view
def everything(request: HttpRequest, resource_id: str) -> Json:
    token = _token(request)
    found = search.everything(token, resource_id, search.Paging(_query(request)))
    _audit(token, found.patients, "everything")
    return _searchset(request, found)


@fhir_view
def missing(request: HttpRequest, rest: str = "") -> Json:
    raise RequestError("There is nothing here. /fhir/metadata lists what there is.", 404)


def _check(request: HttpRequest) -> None:
    if request.method not in ("GET", "HEAD"):
        raise RequestError("This endpoint is read-only. Use GET.", 405)
    if asked := request.GET.get("_format"):
        wants_json = asked.replace(" ", "+") in ("json", *_JSON)
    else:
        accepted = {f"{kind.main_type}/{kind.sub_type}" for kind in request.accepted_types}
        wants_json = not accepted or not accepted.isdisjoint({"*/*", "application/*", *_JSON})
    if not wants_json:
        raise RequestError(f"Only {MEDIA_TYPE} is served.", 406)


def _token(request: HttpRequest) -> FhirToken:
    if token := tokens.find(credentials.bearer(request) or ""):
        return token
    raise RequestError("Send `Authorization: Bearer` with a FHIR token that is still valid.", 401)


def _query(request: HttpRequest) -> search.Query:
    query = [(name, value) for name, values in request.GET.lists() for value in values]
    if any("\0" in value for _, value in query):
        raise RequestError("A value holds a null character.")
    return [(name, value) for name, value in query if name != "_format"]


def _audit(token: FhirToken, patients: list[Patient], kind: str) -> None:
    audit.log_each(Action.FHIR_READ, patients, token.maker.user, token=token.name, kind=kind)


def _searchset(request: HttpRequest, found: search.Found) -> Json:
    def link(relation: str, query: search.Query) -> Json:
        url = f"{settings.PUBLIC_URL}{quote(request.path, '/$')}?{urlencode(query)}"
        return {"relation": relation, "url": url.removesuffix("?")}

    query, base = _query(request), bundles.base_url()
    links = [link("self", query)]
    if found.cursor:
        kept = [pair for pair in query if pair[0] != "_cursor"]
        links.append(link("next", [*kept, ("_cursor", found.cursor)]))
    entries = [bundles.entry(row, base) | {"search": {"mode": "match"}} for row in found.resources]
    return bundles.head("searchset") | elements.known(total=found.total, link=links, entry=entries)


urlpatterns = [
    path("", missing),
    path("metadata", metadata),
    path("Patient/<str:resource_id>/$everything", everything),
    path("<str:kind>", find),
    path("<str:kind>/<str:resource_id>", read),
    path("<path:rest>", missing),
]
