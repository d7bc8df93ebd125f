"""Settings from the environment, each refused with a message if it is malformed."""

import os
import sys
from urllib.parse import parse_qsl, urlencode, urlsplit

MIN_KEY_LENGTH = 32
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def url(name: str, *schemes: str) -> str:
    """Reads an address, or "" if unset. It is never echoed, since it may hold a password."""
    value = os.environ.get(name, "")
    if value and not value.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        sys.exit(f"{name} must start with {' or '.join(f'{scheme}://' for scheme in schemes)}.")
    try:
        urlsplit(value).port  # noqa: B018 (parsing it is the check)
    except ValueError:
        sys.exit(f"{name} has a malformed host or port.")
    return value


def redis_url() -> str:
    """Read REDIS_URL. Unless the address demands it, Celery accepts any certificate."""
    value = url("REDIS_URL", "redis", "rediss")
    if not value.startswith("rediss:"):
        return value
    address = urlsplit(value)
    options = dict(parse_qsl(address.query))
    is_required = options.get("ssl_cert_reqs", "required") in ("required", "CERT_REQUIRED")
    if not is_required or options.get("ssl_check_hostname", "").lower() == "false":
        sys.exit(
            "REDIS_URL must not turn off the check of the server's certificate. "
            "To trust an authority of your own, end it with ?ssl_ca_certs=FILE."
        )
    options |= {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
    return f"{value.partition('?')[0]}?{urlencode(options)}"


def email_url() -> str:
    value = url("EMAIL_URL", "smtp", "smtp+tls", "smtp+ssl")
    address = urlsplit(value)
    if address.scheme == "smtp" and address.password and address.hostname not in LOOPBACK:
        sys.exit(
            "EMAIL_URL must start with smtp+tls:// or smtp+ssl://, or its password would cross "
            "the network in the clear."
        )
    return value


def choice(name: str, *choices: str) -> str:
    """Reads one of these choices, or the first if unset."""
    value = os.environ.get(name) or choices[0]
    if value not in choices:
        sys.exit(f"{name} must be {' or '.join(choices)}.")
    return value


def require(command: str, names: list[str]) -> None:
    if missing := [name for name in names if not os.environ.get(name)]:
        sys.exit(
            f"`{command}` needs {', '.join(missing)} in its environment, the same for every "
            "process. `serve` runs everything together, with nothing set."
        )
    check_key_length(os.environ["CEPHALOG_SECRET_KEY"])


def check_key_length(key: str) -> None:
    if len(key) < MIN_KEY_LENGTH:
        sys.exit(
            f"CEPHALOG_SECRET_KEY must have at least {MIN_KEY_LENGTH} characters. "
            "`openssl rand -hex 32` makes one."
        )


def number(name: str, default: int, least: int = 0) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal() or not least <= int(value) < 10**8:
        sys.exit(f"{name} must be a whole number, from {least} to 99999999.")
    return int(value)


def required(name: str) -> str:
    return os.environ.get(name) or sys.exit(f"{name} must be set.")
