"""Web push. The address comes from a phone, so only known push services are contacted."""

import base64
import json
import logging
import re
from datetime import timedelta
from functools import cache

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.conf import settings
from django.db import transaction
from django.utils.crypto import salted_hmac

from diary.models import Patient, PushSubscription
from diary.services import audit

MAX_DEVICES = 10

logger = logging.getLogger(__name__)


def is_known_service(endpoint: str) -> bool:
    return any(re.match(pattern, endpoint) for pattern in settings.PUSH_SERVICES)


def public_key() -> str:
    point = _private_key().public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return base64.urlsafe_b64encode(point).decode().rstrip("=")


@transaction.atomic
def subscribe(patient: Patient, endpoint: str, keys: dict[str, str]) -> None:
    PushSubscription.objects.update_or_create(
        endpoint=endpoint, defaults={"patient": patient, **keys}
    )
    for oldest in patient.push_subscriptions.order_by("-pk")[MAX_DEVICES:]:
        oldest.delete()
    audit.log("account.push", patient, patient.user)


def send(patient: Patient, title: str, text: str, lifetime: timedelta) -> None:
    # Imported here because only the worker sends, and these are slow to load.
    import requests
    from py_vapid import Vapid
    from pywebpush import webpush

    for device in patient.push_subscriptions.all():
        if not is_known_service(device.endpoint):
            continue
        try:
            with requests.Session() as session:
                session.max_redirects = 0
                webpush(
                    {
                        "endpoint": device.endpoint,
                        "keys": {"p256dh": device.p256dh, "auth": device.auth},
                    },
                    json.dumps({"title": title, "body": text}),
                    vapid_private_key=Vapid(_private_key()),
                    vapid_claims={"sub": f"mailto:{settings.DEFAULT_FROM_EMAIL}"},
                    ttl=int(lifetime.total_seconds()),
                    timeout=10,
                    requests_session=session,
                )
        except Exception as error:  # One broken device must not hold up the others.
            if getattr(getattr(error, "response", None), "status_code", None) in (404, 410):
                device.delete()
            else:
                logger.warning("A push message was not sent: %s", type(error).__name__)


@cache
def _private_key() -> ec.EllipticCurvePrivateKey:
    """Derived from the secret key, so that every process has it and there is nothing to set up."""
    secret = salted_hmac("cephalog.push", "vapid", algorithm="sha256").digest()
    return ec.derive_private_key(int.from_bytes(secret[:31]) + 1, ec.SECP256R1())
