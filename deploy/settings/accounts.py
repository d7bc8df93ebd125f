"""Signing in. docs/security.md explains the environment variables."""

import os
import sys
from typing import Any
from urllib.parse import urlsplit

from deploy import environment

AUTH_USER_MODEL = "diary.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
ACCOUNT_ADAPTER = "diary.accounts.signin.account_adapter.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "Cephalog: "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_SESSION_REMEMBER = True
# Roomy by address, since a hospital shares one. `key` is the account.
ACCOUNT_RATE_LIMITS = {"login": "300/m/ip", "login_failed": "60/m/ip,5/5m/key,20/h/key"}
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
SESSION_ENGINE = "diary.accounts.signin.sessions"
SESSION_COOKIE_AGE = 12 * 3600  # One shift. Opening the diary extends a patient's to a year.
PASSWORD_RESET_TIMEOUT = 3 * 3600
STAFF_IDLE_SECONDS = 60 * environment.number("CEPHALOG_IDLE_MINUTES", default=15, least=2)

STAFF_NEED_SECOND_FACTOR = (
    environment.choice("CEPHALOG_SECOND_FACTOR", "required", "optional") == "required"
)
MFA_ADAPTER = "diary.accounts.signin.mfa_adapter.MfaAdapter"
MFA_TOTP_ISSUER = "Cephalog"
MFA_TOTP_TOLERANCE = 1  # A phone's clock may be half a minute out.

OIDC_ISSUER = environment.url("CEPHALOG_OIDC_ISSUER", "https", "http").rstrip("/")
verified_claim = os.environ.get("CEPHALOG_OIDC_VERIFIED_CLAIM")
OIDC_VERIFIED_CLAIMS = [verified_claim] if verified_claim else ["email_verified", "xms_edov"]
OIDC_CHECKS_SECOND_FACTOR = (
    environment.choice("CEPHALOG_OIDC_SECOND_FACTOR", "cephalog", "provider") == "provider"
)
SOCIALACCOUNT_ADAPTER = "diary.accounts.signin.oidc.OidcAdapter"
SOCIALACCOUNT_PROVIDERS: dict[str, Any] = {}
if OIDC_ISSUER:
    issuer = urlsplit(OIDC_ISSUER)
    is_entra = issuer.hostname == "login.microsoftonline.com"
    if issuer.scheme == "http" and issuer.hostname not in environment.LOOPBACK:
        sys.exit("CEPHALOG_OIDC_ISSUER must start with https://.")
    if is_entra and issuer.path.strip("/").partition("/")[0] in ("", "common", "organizations"):
        sys.exit(
            "CEPHALOG_OIDC_ISSUER must name your tenant: "
            "https://login.microsoftonline.com/TENANT-ID/v2.0"
        )
    provider = {
        "provider_id": "hospital",
        "client_id": environment.required("CEPHALOG_OIDC_CLIENT_ID"),
        "secret": environment.required("CEPHALOG_OIDC_CLIENT_SECRET"),
        "settings": {
            "server_url": OIDC_ISSUER,
            "oauth_pkce_enabled": True,
            # Entra's is on another host, for the firewall to allow, and adds nothing to its token.
            "fetch_userinfo": not is_entra,
            # Or the next person at a shared desk would undo the idle time-out with one click.
            "auth_params": {"prompt": "login"},
        },
    }
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {"APPS": [provider]}
