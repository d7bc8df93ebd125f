"""One patient's page."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from clinic import words
from clinic.charts import diary, models
from clinic.forms.patients import NoteForm
from clinic.models import Alert
from clinic.presenters import chart as presenters
from clinic.reports import recurrence
from clinic.selectors import registry
from clinic.selectors.review import Review
from clinic.services import flags, notes, worklist
from clinic.views.base import one_page, page, posted, staff_view, to_patient
from diary.models import Attack, Forecast, Membership, Patient
from diary.rules import months
from diary.selectors import summary

TIMELINE_MONTHS = 26
RECENT_ATTACKS = 8


@staff_view
def chart(request: HttpRequest, member: Membership, patient: Patient) -> HttpResponse:
    form = NoteForm(posted(request))
    if form.is_valid():
        notes.add(patient, request.user, form.cleaned_data["text"])
        response = to_patient("chart", patient)
        response["Location"] += "#notes"
        return response

    review, version = Review(patient), registry.served_model(member.clinic)
    flags.raise_new()
    if patient.review_at <= timezone.now():
        worklist.refresh(review)  # So that alerts never lag behind the figures beside them.
    periods = summary.recent_months(review.days, review.month["last"], TIMELINE_MONTHS)
    events = presenters.events(review)
    alerts = patient.alerts.filter(holds=True).exclude(state=Alert.State.RESOLVED)
    return page(
        request,
        member,
        "patient/chart",
        patient=patient,
        review=review,
        forecast=review.forecast,
        version=version,
        form=form,
        stamp=_stamp(patient, review.forecast),
        alerts=alerts.select_related("handled_by", "flag").order_by("reason", "pk"),
        tiles=[presenters.tile(review, name) for name in months.MEASURES],
        treatment=words.current_treatment(review),
        periods=periods,
        events=events,
        calendar=presenters.calendar(review),
        attacks=presenters.attacks(patient, _attacks(patient)[:RECENT_ATTACKS]),
        notes=patient.notes.order_by("-pk"),
        timeline_chart=diary.timeline(periods, events),
        hit6_chart=diary.hit6(review.hit6_scores),
        risk_chart=models.risk(review.forecast),
        importance=recurrence.importance(version.report if version else {}),
    )


@staff_view
def attacks(request: HttpRequest, member: Membership, patient: Patient) -> HttpResponse:
    shown = one_page(request, _attacks(patient))
    rows = presenters.attacks(patient, shown)
    return page(request, member, "patient/attacks", patient=patient, shown=shown, attacks=rows)


@staff_view
def stamp(request: HttpRequest, member: Membership, patient: Patient) -> HttpResponse:
    """An open page polls this, and reloads its content when it changes."""
    return HttpResponse(_stamp(patient, summary.forecast(patient)), content_type="text/plain")


def _stamp(patient: Patient, forecast: Forecast) -> str:
    return f"{patient.revision}/{forecast.revision}/{forecast.model_version}/{forecast.date}"


def _attacks(patient: Patient) -> QuerySet[Attack]:
    return Attack.objects.filter(patient=patient, deleted=False).order_by("-date", "-start")
