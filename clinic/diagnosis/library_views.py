"""The page on which clinicians review the case library."""

from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from clinic.diagnosis import cases, presenter
from clinic.diagnosis.assessment import consented_cases
from clinic.models import Case
from clinic.pages.base import one_page, page, staff_view
from diary.models import Membership


@staff_view
def library(request: HttpRequest, member: Membership) -> HttpResponse:
    rows = consented_cases(member.clinic)
    if request.method == "POST":
        if member.role == Membership.Role.NURSE:
            raise PermissionDenied("Only a clinician can review cases.")
        if (state := request.POST.get("state")) not in Case.State.values:
            raise BadRequest("Unknown state.")
        ids = [
            int(text)
            for text in request.POST.getlist("case")
            if text.isdecimal() and len(text) < 18
        ]
        cases.review(member.clinic, rows.filter(pk__in=ids), str(state), request.user)
        return redirect(request.get_full_path())

    state = (
        request.GET.get("state")
        if request.GET.get("state") in Case.State.values
        else Case.State.PENDING
    )
    counts = dict(rows.values_list("state").annotate(Count("pk")))
    shown = one_page(request, rows.filter(state=state).select_related("patient").order_by("-pk"))
    states = [(value, name, counts.get(value, 0)) for value, name in Case.State.choices]
    return page(
        request,
        member,
        "library",
        state=state,
        states=states,
        shown=shown,
        rows=[presenter.case(row) for row in shown],
    )
