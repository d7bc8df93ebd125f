from django.http import HttpRequest, HttpResponse

from clinic.pages.base import page, staff_view
from clinic.treatments import outcomes as read
from diary.models import Membership


@staff_view
def outcomes(request: HttpRequest, member: Membership) -> HttpResponse:
    clinic = member.clinic
    return page(
        request, member, "outcomes", cohort=read.cohort(clinic), rows=read.by_treatment(clinic)
    )
