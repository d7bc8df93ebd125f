"""Hospital sign-in. django-allauth speaks the protocol, and keeps no accounts of its own."""

import logging
import ssl
from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account.utils import get_next_redirect_url, perform_login
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET
from requests import RequestException, Session
from requests.adapters import HTTPAdapter
from requests.exceptions import SSLError

from diary.accounts.signin import hospital_accounts

PROVIDER = "hospital"

logger = logging.getLogger(__name__)


class SystemTrust(HTTPAdapter):
    """Trusts the system's authorities, where a hospital keeps its own, beside those of `requests`."""

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
        return host, {**pool, "ssl_context": ssl.create_default_context()}


class OidcAdapter(DefaultSocialAccountAdapter):
    def get_requests_session(self) -> Session:
        session = super().get_requests_session()
        session.mount("https://", SystemTrust())
        return session

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        claims = _claims(sociallogin.account.extra_data)
        try:
            user = hospital_accounts.staff_for(claims)
        except ValidationError as error:
            raise ImmediateHttpResponse(_refusal(request, error.messages[0], 403)) from error
        logout(request)  # Whoever was using this browser.
        hospital_accounts.drop_unguarded_password(user)
        proof, target = {"oidc_subject": claims["sub"]}, sociallogin.get_redirect_url(request)
        raise ImmediateHttpResponse(
            perform_login(request, user, redirect_url=target, signal_kwargs=proof)
        )

    def on_authentication_error(self, request: HttpRequest, provider: Any, **details: Any) -> None:
        if error := details.get("exception"):
            logger.warning("Hospital sign-in failed: %s", type(error).__name__)
        problem = _("The sign-in was cancelled, took too long or was not accepted. Try again.")
        raise ImmediateHttpResponse(_refusal(request, problem, 401))


def _claims(sent: dict[str, Any]) -> dict[str, Any]:
    """Add the user info to the ID token, unless that would verify one address by another."""
    token, info = sent.get("id_token", {}), sent.get("userinfo", {})
    agree = all(info.get(name) == token[name] for name in ("sub", "email") if name in token)
    return info | token if agree else token


def _calls_provider(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: str) -> HttpResponse:
        if not settings.OIDC_ISSUER:
            raise Http404
        try:
            return view(request, **kwargs)
        except SSLError:
            logger.error("CEPHALOG_OIDC_ISSUER has no certificate that this system trusts.")
            problem = _("The hospital’s sign-in service could not prove who it is.")
            return _refusal(request, problem, 502)
        except RequestException as error:
            logger.error("CEPHALOG_OIDC_ISSUER cannot be used: %s", type(error).__name__)
            return _refusal(request, _("The hospital’s sign-in service is not answering."), 502)

    return login_not_required(require_GET(guarded))


@_calls_provider
def start(request: HttpRequest) -> HttpResponse:
    """Redirects to the provider. A link leads here, since `form-action` keeps forms on this site."""
    provider = get_adapter().get_provider(request, PROVIDER)
    return provider.redirect(request, "login", get_next_redirect_url(request))


finish = _calls_provider(views.callback)


def _refusal(request: HttpRequest, problem: str, status: int) -> HttpResponse:
    return render(request, "account/oidc_refused.html", {"problem": problem}, status=status)
