"""The public address, and what follows from it."""

import os
import sys
from urllib.parse import urlsplit

from csp.constants import NONE, SELF, UNSAFE_INLINE

from deploy import environment

address = environment.url("CEPHALOG_URL", "https", "http") or "http://127.0.0.1:8000"
PUBLIC_URL = address.rstrip("/")
public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", public.hostname]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
DEFAULT_FROM_EMAIL = os.environ.get("CEPHALOG_FROM_EMAIL") or f"cephalog@{public.hostname}"
PROXIES = 0
if public.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, public.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    PROXIES = environment.number("CEPHALOG_PROXIES", default=1)
elif public.hostname in environment.LOOPBACK:
    # These four ask for TLS, which has nothing to protect while no request leaves the machine.
    SILENCED_SYSTEM_CHECKS = ["security.W004", "security.W008", "security.W011", "security.W016"]
elif environment.choice("CEPHALOG_ALLOW_HTTP", "no", "yes") == "no":
    sys.exit(
        "CEPHALOG_URL must start with https://, or passwords and diaries would cross the network "
        "in the clear. For a trial with no real patients, set CEPHALOG_ALLOW_HTTP=yes."
    )

MAX_BODY_BYTES = 2_000_000
STALLED_HEADERS_SECONDS, STALLED_BODY_SECONDS = 30, 60
STALLED_REPLY_SECONDS = 300  # Behind a proxy's buffers, a slow reader's progress shows only seldom.
REQUESTS_PER_MINUTE = environment.number("CEPHALOG_RATE_LIMIT", default=3000)  # 0 is no limit.

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],  # Plotly injects a style element.
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

PUSH_SERVICES = [
    r"https://fcm\.googleapis\.com/",
    r"https://jmt17\.google\.com/",  # Chromium's other channels than the stable one.
    r"https://updates\.push\.services\.mozilla\.com/",
    r"https://[a-z0-9-]+\.push\.apple\.com/",
    r"https://[a-z0-9-]+\.notify\.windows\.com/",
]
