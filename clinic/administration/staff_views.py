from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from clinic.administration import staff as service
from clinic.administration.forms import InviteStaffForm
from clinic.pages.base import administrator_view, page, posted, staff_view, to_patient
from diary.accounts import devices, invitations, recovery, second_factor
from diary.models import Membership, Patient

MOST_NAMED = 20


@administrator_view
def staff(request: HttpRequest, member: Membership) -> HttpResponse:
    clinic, form, link = member.clinic, InviteStaffForm(posted(request)), ""
    if form.is_valid() and clinic.memberships.filter(
        user__email__iexact=form.cleaned_data["email"]
    ):
        form.add_error("email", "This person is already on the staff.")
    if form.is_valid():
        secret = invitations.invite_staff(clinic, actor=request.user, **form.cleaned_data)
        link, form = settings.PUBLIC_URL + reverse("diary:join", args=[secret]), InviteStaffForm()
    return page(
        request,
        member,
        "staff",
        form=form,
        link=link,
        roles=Membership.Role.choices,
        staff=clinic.memberships.select_related("user").order_by("user__name", "pk"),
        with_second_factor=second_factor.holders(clinic),
        invitations=clinic.invitation_set.filter(patient=None, expires_at__gt=timezone.now()),
    )


@administrator_view
@require_POST
def change_role(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    colleague = get_object_or_404(member.clinic.memberships, pk=member_id)
    role = None if "remove" in request.POST else request.POST.get("role", "")
    if role not in (None, *Membership.Role.values):
        raise BadRequest("Unknown role.")
    if role and request.POST.get("shown", colleague.role) != colleague.role:
        changed = (
            f"{colleague.user.label} has been made {colleague.role} since you opened this page."
        )
        messages.error(request, f"{changed} Nothing was saved.")
        return redirect("clinic:staff", member.clinic.slug)
    try:
        locked = service.change_role(colleague, role, request.user)
    except ValidationError as error:
        messages.error(request, error.messages[0])
    else:
        messages.success(request, f"{colleague.user.label}: {role or 'removed'}.")
        if locked:
            messages.warning(
                request,
                "They had helped these patients back into their accounts, which are now locked: "
                f"{', '.join(patient.label for patient in locked)}. Give each a new sign-in link.",
            )
        if role is None and (invited := recovery.invited_by(colleague.user, member.clinic)):
            more = len(invited) - MOST_NAMED
            messages.warning(
                request,
                "These accounts came from their invitations. If you have any doubt, check that "
                f"each is who it should be: {', '.join(invited[:MOST_NAMED])}"
                + (f", and {more} more, in the audit trail." if more > 0 else "."),
            )
        if colleague.user_id == member.user_id:
            return redirect("clinic:home")
    return redirect("clinic:staff", member.clinic.slug)


@administrator_view
@require_POST
def withdraw(request: HttpRequest, member: Membership, invitation_id: int) -> HttpResponse:
    service.withdraw(
        get_object_or_404(member.clinic.invitation_set, pk=invitation_id), request.user
    )
    return redirect("clinic:staff", member.clinic.slug)


@administrator_view
@require_POST
def reset_second_factor(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    colleague = get_object_or_404(member.clinic.memberships, pk=member_id)
    try:
        service.reset_second_factor(colleague, request.user)
    except ValidationError as error:
        messages.error(request, error.messages[0])
    else:
        messages.success(
            request, f"{colleague.user.label} is signed out, and their second factor is reset."
        )
    return redirect("clinic:staff", member.clinic.slug)


@administrator_view
@require_POST
def password_link(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    colleague = get_object_or_404(member.clinic.memberships, pk=member_id)
    try:
        link = recovery.password_link(colleague, by=member.user)
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return redirect("clinic:staff", member.clinic.slug)
    return page(request, member, "password_link", colleague=colleague.user, link=link)


@staff_view
@require_POST
def sign_in_code(request: HttpRequest, member: Membership, patient: Patient) -> HttpResponse:
    try:
        code = recovery.issue_code(patient, by=member.user)
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return to_patient("edit-patient", patient)
    return page(request, member, "patient/code", patient=patient, code=f"{code[:4]} {code[4:]}")


@staff_view
@require_POST
def sign_out_patient(request: HttpRequest, member: Membership, patient: Patient) -> HttpResponse:
    if patient.user:
        devices.sign_out_everywhere(patient.user, request.user)
    messages.success(request, f"{patient.label} is signed out on every device.")
    return to_patient("edit-patient", patient)
