"""Accepting an invitation."""

from typing import Any

from allauth.account.utils import perform_login
from django import forms
from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from diary.accounts import access, invitations, recovery
from diary.accounts.signin.forms import code_field
from diary.models import Invitation, User


def new_password() -> forms.CharField:
    return forms.CharField(
        label=_("Choose a password"),
        help_text=_("At least 10 characters."),
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class SignInDetailsForm(forms.Form):
    email = forms.EmailField(
        label=_("Your e-mail address"),
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email"}),
    )
    password = new_password()


class RecoveryForm(SignInDetailsForm):
    code = code_field(
        _("The code from your clinic"),
        _("A second member of staff gives it to you, apart from the link."),
    )
    field_order = ["code"]

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.fields["email"].help_text = _(
            "If you have none, use the one that you signed in with before."
        )


class DeclinedForm(SignInDetailsForm):
    consent = forms.BooleanField(label=_("My clinic may store my diary, and read it for my care."))


class PatientForm(DeclinedForm):
    allows_training = forms.BooleanField(
        label=_(
            "My clinic may also use my record to improve its predictions, and for research without my name."
        ),
        help_text=_("Optional. Your care is the same either way, and you can change your mind."),
        required=False,
    )


class StaffForm(forms.Form):
    name = forms.CharField(label=_("Your name"), max_length=200)
    password = new_password()


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.open_invitation(secret)
    if invitation is None:
        if request.user.is_authenticated:  # As after joining, and going back.
            return redirect("home")
        return render(request, "diary/join.html", status=404)

    if invitation.patient and request.user.is_authenticated and not access.is_patient(request.user):
        return render(request, "diary/join_refused.html", status=403)

    existing = User.objects.filter(email=invitation.email).first()
    if existing and existing != request.user:
        return redirect_to_login(request.path)  # An invitation never opens someone's account.

    form_class = _form_class(invitation, existing)
    form = form_class(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            user = _accept(invitation, existing, form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            if existing:
                return redirect("home")
            logout(request)  # Whoever was using this browser.
            return perform_login(request, user, redirect_url=reverse("home"))
    offers_oidc = settings.OIDC_ISSUER and form_class is StaffForm
    context = {"invitation": invitation, "form": form, "offers_oidc": offers_oidc}
    return render(request, "diary/join.html", context)


def _form_class(invitation: Invitation, existing: User | None) -> type[forms.Form]:
    if not invitation.patient:
        return forms.Form if existing else StaffForm
    if invitation.patient.user_id:
        return RecoveryForm
    return DeclinedForm if invitation.patient.allows_training is False else PatientForm


def _accept(invitation: Invitation, user: User | None, answers: dict[str, Any]) -> User:
    if invitation.patient and invitation.patient.user_id:
        recovery.check_code(invitation, answers["code"])
        return invitations.recover(invitation, answers["email"], answers["password"])
    if invitation.patient:
        return invitations.join_as_patient(
            invitation,
            answers["email"],
            answers["password"],
            allows_training=answers.get("allows_training", False),
        )
    if user is None:
        user = User(email=invitation.email, name=answers["name"])
        user.set_password(answers["password"])
    invitations.join_as_staff(invitation, user)
    return user
