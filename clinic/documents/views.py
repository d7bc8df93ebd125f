from django.http import HttpRequest, HttpResponse

from clinic.documents import content, render
from clinic.pages.base import page, staff_view
from clinic.patients.chart.views import stamp_of
from clinic.patients.review import Review
from diary.accounts import audit
from diary.accounts.audit_actions import Action
from diary.models import Membership, Patient


@staff_view
def handover(request: HttpRequest, member: Membership, patient: Patient) -> HttpResponse:
    review = Review(patient)
    stamp = stamp_of(patient, review.records)
    text = render.text(
        content.visit_summary(review, with_risk=True, with_notes=True, one_page=False)
    )
    return page(request, member, "patient/handover", patient=patient, text=text, stamp=stamp)


@staff_view
def letter(request: HttpRequest, member: Membership, patient: Patient) -> HttpResponse:
    audit.log(Action.EXPORT, patient, request.user, kind="re-authorisation letter")
    return render.pdf(content.reauthorisation_letter(Review(patient), member.user.label))
