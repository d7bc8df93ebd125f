from django.http import HttpRequest, HttpResponse

from clinic.pages.base import page, staff_view
from clinic.treatments import outcomes
from diary.models import Membership


@staff_view
def results(request: HttpRequest, member: Membership) -> HttpResponse:
    clinic = member.clinic
    return page(
        request,
        member,
        "outcomes",
        cohort=outcomes.cohort(clinic),
        rows=outcomes.by_treatment(clinic),
    )
