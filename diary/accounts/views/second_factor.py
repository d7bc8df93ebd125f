"""Asking for a code, and setting up the app that makes them."""

from collections.abc import Callable
from typing import Any

import pyotp
import segno
from allauth.account.stages import LoginStageController
from allauth.account.utils import get_login_redirect_url
from allauth.mfa.adapter import get_adapter
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from diary.accounts import access, second_factor
from diary.accounts.signin.account_adapter import SecondFactorStage
from diary.accounts.signin.forms import CodeForm, NewAppForm
from diary.models import User


@never_cache
@login_not_required
def at_sign_in(request: Any) -> HttpResponse:
    """Asks someone who has passed the password for a code, or has them set up an app."""
    if request.user.is_authenticated:
        return redirect(get_login_redirect_url(request))
    stage = LoginStageController.enter(request, SecondFactorStage.key)
    if stage is None:
        return redirect("account_login")
    if not second_factor.is_set_up(stage.login.user):
        return _set_up(request, stage.login.user, then=lambda: stage.exit()["Location"])
    form = CodeForm(request.POST or None, stage.login.user)
    if "code" in form.fields and form.is_valid():
        return stage.exit()
    return render(request, "account/code.html", {"form": form})


def replace(request: Any) -> HttpResponse:
    if access.is_patient(request.user):
        raise PermissionDenied
    return _set_up(request, request.user, then=lambda: reverse("account"))


def _set_up(request: Any, user: User, *, then: Callable[[], str]) -> HttpResponse:
    # Kept across a reload, which a phone may do while its owner is in the other app.
    mfa, key = get_adapter(), f"new_totp_secret_{user.pk}"
    secret = mfa.decrypt(request.session.setdefault(key, mfa.encrypt(pyotp.random_base32())))
    form = NewAppForm(request.POST or None, user, secret)
    if form.is_valid():
        codes = second_factor.set_up(user, secret, form.cleaned_data["new_code"])
        del request.session[key]
        return render(request, "account/recovery_codes.html", {"codes": codes, "next": then()})
    picture = segno.make(mfa.build_totp_url(user, secret)).svg_data_uri(scale=5, light="white")
    groups = [secret[start : start + 4] for start in range(0, len(secret), 4)]
    context = {"form": form, "picture": picture, "secret": " ".join(groups)}
    return render(request, "account/new_app.html", context)
