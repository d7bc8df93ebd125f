from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from clinic.pages.base import page, staff_view, to_patient
from clinic.patients.notes import patient_notes
from diary.models import Membership, Patient


@staff_view
def all_notes(request: HttpRequest, member: Membership, patient: Patient) -> HttpResponse:
    unread, read = patient_notes.of_patient(patient)
    notes = patient.notes.order_by("-pk")
    return page(
        request, member, "patient/notes", patient=patient, unread=unread, read=read, notes=notes
    )


@staff_view
@require_POST
def mark_read(request: HttpRequest, member: Membership, patient: Patient) -> HttpResponse:
    patient_notes.mark_read(
        patient, digests=set(request.POST.get("notes", "").split()), by=member.user
    )
    if not request.accepts("text/html"):
        return JsonResponse({"message": "Marked as read."})
    return to_patient("chart", patient, "patient-notes")
