from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from clinic.forms.patients import AlertForm
from clinic.models import Alert
from clinic.selectors import lists
from clinic.services import flags, notes
from clinic.views.base import one_page, page, staff_view, to_patient
from diary import access
from diary.models import Membership, Patient


def home(request: HttpRequest) -> HttpResponse:
    if clinic := access.clinics(request.user).first():
        return redirect("clinic:worklist", clinic.slug)
    raise Http404


@staff_view
def worklist(request: HttpRequest, member: Membership) -> HttpResponse:
    flags.raise_new()
    state = request.GET.get("state", "")
    state = state if state in Alert.State.values else Alert.State.OPEN
    alerts = lists.alerts(member.clinic, request.user if request.GET.get("mine") else None)
    counts = lists.counts_by_state(alerts)
    return page(
        request,
        member,
        "worklist",
        state=state,
        states=[(value, name, counts.get(value, 0)) for value, name in Alert.State.choices],
        shown=one_page(request, lists.worklist(alerts.filter(state=state), counts.get(state, 0))),
        is_behind=lists.is_behind(member.clinic),
    )


@staff_view
@require_POST
def handle(
    request: HttpRequest, member: Membership, patient: Patient, alert_id: int
) -> HttpResponse:
    alert = get_object_or_404(patient.alerts, pk=alert_id)
    form = AlertForm(request.POST)
    if form.is_valid():
        state, note, days = (form.cleaned_data[name] for name in ("state", "note", "days"))
        notes.handle_alert(alert, state, request.user, note, days or 1)
        done = "reopened" if state == Alert.State.OPEN else state
        messages.success(request, f"{patient.label}: “{alert.get_reason_display()}” is {done}.")
    else:
        messages.error(
            request, " ".join(str(text) for errors in form.errors.values() for text in errors)
        )
    back = request.POST.get("next", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    return redirect(back) if is_ours else to_patient("chart", patient)
