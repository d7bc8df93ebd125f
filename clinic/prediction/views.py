from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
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
    shown = (
        get_object_or_404(stored, number=_number(request.GET))
        if "version" in request.GET
        else served
    )
    sections = REPORTS[family].sections(shown.report if shown else {})
    if family == Job.Kind.RECURRENCE:
        sections.insert(1, live.section(clinic))
    latest = list(stored[:VERSIONS_SHOWN])
    return page(
        request,
        member,
        "models",
        job=job,
        stamp=_stamp(job),
        served=served,
        shown=shown,
        versions=latest + [served] * (served is not None and served not in latest),
        sections=sections,
        families=Job.Kind.choices,
    )


@staff_view
def stamp(request: HttpRequest, member: Membership, family: str) -> HttpResponse:
    return HttpResponse(
        _stamp(get_object_or_404(member.clinic.jobs, kind=family)), content_type="text/plain"
    )


def _act(request: HttpRequest, member: Membership, job: Job) -> None:
    action = request.POST.get("action")
    if action == "retrain":
        versions.request(member.clinic, job.kind, request.user)
    elif member.role != Membership.Role.ADMINISTRATOR:
        raise PermissionDenied("Only the clinic’s administrator can choose the version.")
    else:
        usable = (
            registry.model_versions(member.clinic, job.kind)
            .filter(may_serve=True)
            .exclude(sha256="")
        )
        versions.serve(
            get_object_or_404(usable, number=_number(request.POST)),
            request.user,
            pinned=action == "pin",
        )


def _number(fields: Any) -> int:
    text = fields.get("version", "")
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _stamp(job: Job) -> str:
    return f"{job.task.due_at.timestamp()}/{job.task.is_running}/{job.progress}"
