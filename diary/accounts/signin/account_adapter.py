from datetime import timedelta
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.stages import LoginStage
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from diary.accounts import access, devices, events, invitations, second_factor
from diary.accounts.audit_actions import Action
from diary.accounts.signin import hospital_accounts, sessions
from diary.models import User
from diary.work import outbox
from diary.work.delivery import Message


class SecondFactorStage(LoginStage):
    """Asks for a code. Nobody is signed in until it has passed, so no page has to check."""

    key = "second_factor"
    urlname = "mfa_authenticate"

    def handle(self) -> tuple[HttpResponse | None, bool]:
        user, subject = self.login.user, (self.login.signal_kwargs or {}).get("oidc_subject")
        asks = second_factor.is_set_up(user)
        if subject and settings.OIDC_CHECKS_SECOND_FACTOR:
            # The code is asked for once more, to prove that both accounts are the same person's.
            asks = asks and not hospital_accounts.is_linked(user)
        else:
            asks = asks or second_factor.is_required(user)
        return redirect(self.urlname) if asks else None, True


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False  # Accounts come from invitations.

    def add_message(self, *args: object, **kwargs: object) -> None:
        """Drops "signed in as …" notes, which would surface later on an unrelated page."""

    def get_login_stages(self) -> list[str]:
        return [f"{__name__}.SecondFactorStage"]

    def pre_login(self, request: HttpRequest, user: User, **kwargs: Any) -> HttpResponse | None:
        # Former staff who are invited back sign in first, and then open their link.
        if access.is_former_staff(user) and not invitations.staff_invitations(user.email):
            return render(request, "account/no_clinic.html", status=403)
        return super().pre_login(request, user, **kwargs)

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        request.session["device"] = devices.describe(request.headers.get("User-Agent", ""))
        if not access.is_patient(user):
            sessions.start_shift(request.session)
        events.log(Action.ACCOUNT_SIGN_IN, user, user, device=request.session["device"])

    def post_login(self, request: HttpRequest, user: User, **kwargs: Any) -> HttpResponse:
        if subject := (kwargs["signal_kwargs"] or {}).get("oidc_subject"):
            hospital_accounts.link(user, subject)
        return super().post_login(request, user, **kwargs)

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        if user := User.objects.filter(email=credentials.get("email", "").lower()).first():
            events.log(Action.ACCOUNT_SIGN_IN_FAILED, user, user, wrong="password")

    def set_password(self, user: User, password: str) -> None:
        devices.change_password(user, password, user)

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        # Otherwise a mailbox would be enough to choose both a password and a second factor.
        unguarded = second_factor.is_required(user) and not second_factor.is_set_up(user)
        if user.has_usable_password() and not unguarded:
            mail = self.render_mail("account/email/password_reset_key", email, context)
            outbox.add(
                outbox.Kind.PASSWORD_RESET,
                Message(mail.subject, mail.body),
                to=user,
                address=email,
                lifetime=timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT),
            )
