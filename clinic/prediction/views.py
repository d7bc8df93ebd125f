"""The Models pages."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect

from clinic.pages.base import page, staff_view
from clinic.prediction import registry, versions
from clinic.prediction.reports import REPORTS, live
from diary.models import Job, Membership

VERSIONS_SHOWN = 15


@staff_view
def models(
    request: HttpRequest, member: Membership, family: str = Job.Kind.RECURRENCE
) -> HttpResponse:
    clinic = member.clinic
    job = get_object_or_404(clinic.jobs, kind=family)
    if request.method == "POST":
        _act(request, member, job)
        return redirect(request.path)

    stored, served = registry.model_versions(clinic, family), registry.served_model(clinic, family)
    shown = served
    if "version" in request.GET:
        shown = get_object_or_404(stored, number=_number(request.GET))
    sections = REPORTS[family].sections(shown.report if shown else {})
    if family == Job.Kind.RECURRENCE:
        sections.insert(1, live.section(clinic))
    latest = list(stored[:VERSIONS_SHOWN])
    if served and served not in latest:
        latest.append(served)
    return page(
        request,
        member,
        "models",
        job=job,
        stamp=_stamp(job),
        served=served,
        shown=shown,
        versions=latest,
        sections=sections,
        families=Job.Kind.choices,
    )


@staff_view
def stamp(request: HttpRequest, member: Membership, family: str) -> HttpResponse:
    job = get_object_or_404(member.clinic.jobs, kind=family)
    return HttpResponse(_stamp(job), content_type="text/plain")


def _act(request: HttpRequest, member: Membership, job: Job) -> None:
    action = request.POST.get("action")
    if action == "retrain":
        versions.request(member.clinic, job.kind, request.user)
    elif member.role != Membership.Role.ADMINISTRATOR:
        raise PermissionDenied("Only the clinic’s administrator can choose the version.")
    else:
        usable = registry.model_versions(member.clinic, job.kind).exclude(sha256="")
        version = get_object_or_404(usable, may_serve=True, number=_number(request.POST))
        versions.serve(version, request.user, pinned=action == "pin")


def _number(fields: QueryDict) -> int:
    text = fields.get("version", "")
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _stamp(job: Job) -> str:
    return f"{job.task.due_at.timestamp()}/{job.task.is_running}/{job.progress}"
