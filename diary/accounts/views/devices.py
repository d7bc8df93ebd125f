"""The account page: where someone is signed in, and ending that."""

from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render, resolve_url
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from diary.accounts import access, devices, second_factor
from diary.accounts.signin import credentials, sessions
from diary.accounts.signin.forms import TokenForm


@require_safe
def account(request: Any) -> HttpResponse:
    user = request.user
    patient = access.patients(user).filter(user=user).first()
    context = {
        "is_patient": patient is not None,
        "sessions": devices.sessions(user),
        "this_session": credentials.digest(request.session.session_key),
        "tokens": devices.tokens(user),
        "has_second_factor": second_factor.is_set_up(user),
    }
    home = patient or access.clinics(user).first()
    with timezone.override(home.timezone if home else None):
        return render(request, "account/account.html", context)


@require_POST
def end_session(request: Any, session_id: int) -> HttpResponse:
    others = request.user.sessions.exclude(digest=credentials.digest(request.session.session_key))
    devices.revoke(get_object_or_404(others, pk=session_id))
    return redirect("account")


@require_POST
def end_token(request: Any, api_token_id: int) -> HttpResponse:
    devices.revoke(get_object_or_404(request.user.tokens, pk=api_token_id))
    return redirect("account")


def new_token(request: Any) -> HttpResponse:
    if access.is_patient(request.user):
        raise PermissionDenied  # A borrowed phone must not be enough. Theirs needs the password.
    if access.is_former_staff(request.user):
        return render(request, "account/no_clinic.html", status=403)
    form = TokenForm(request.POST or None, request.user)
    if not form.is_valid():
        return render(request, "account/new_token.html", {"form": form})
    secret, token = devices.issue_token(request.user, form.cleaned_data["name"])
    return render(request, "account/new_token.html", {"secret": secret, "token": token})


@login_not_required
@require_safe
def time_left(request: Any) -> JsonResponse:
    """Seconds until the idle time-out. Asking counts as activity, unless marked as unattended."""
    if not request.user.is_authenticated:
        return JsonResponse({"seconds": 0})
    sessions.note_activity(request)
    return JsonResponse({"seconds": request.session.get_expiry_age()})


@login_not_required
def timed_out(request: Any) -> HttpResponse:
    """Where an idle page goes. The demo has a sign-in page of its own."""
    sign_in = f"{resolve_url(settings.LOGIN_URL)}?idle=1"
    return redirect_to_login(request.GET.get("next", "/"), sign_in)
