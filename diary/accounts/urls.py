"""The pages under /accounts/. django-allauth's sign-up and e-mail pages are left out."""

from allauth.account import views
from django.conf import settings
from django.urls import path, re_path
from django.views.decorators.http import require_POST
from django.views.generic import RedirectView

from diary.accounts.signin import oidc
from diary.accounts.views import devices, second_factor

login = views.LoginView.as_view(extra_context={"offers_oidc": lambda: settings.OIDC_ISSUER})
reset = views.PasswordResetView.as_view(extra_context={"sends_email": settings.SENDS_EMAIL})

urlpatterns = [
    path("", devices.account, name="account"),
    path("sessions/<int:session_id>/end", devices.end_session, name="end-session"),
    path("tokens/<int:api_token_id>/end", devices.end_token, name="end-token"),
    path("tokens/new", devices.new_token, name="new-token"),
    path("time-left", devices.time_left, name="time-left"),
    path("timed-out", devices.timed_out, name="timed-out"),
    path("login/", login, name="account_login"),
    path("login/code", second_factor.at_sign_in, name="mfa_authenticate"),
    path("authenticator", second_factor.replace, name="authenticator"),
    path("oidc/", oidc.start, name="oidc"),
    path("oidc/callback", oidc.finish, {"provider_id": oidc.PROVIDER}, "openid_connect_callback"),
    path("logout/", require_POST(views.logout), name="account_logout"),
    path("inactive/", views.account_inactive, name="account_inactive"),
    path("password/change/", views.password_change, name="account_change_password"),
    # Where django-allauth sends someone without a password. A session alone must not add one.
    path(
        "password/set/", RedirectView.as_view(pattern_name="account"), name="account_set_password"
    ),
    path("password/reset/", reset, name="account_reset_password"),
    path("password/reset/done/", views.password_reset_done, name="account_reset_password_done"),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        views.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path(
        "password/reset/key/done/",
        views.password_reset_from_key_done,
        name="account_reset_password_from_key_done",
    ),
]
