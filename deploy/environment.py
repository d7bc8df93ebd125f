"""Settings from the environment, each refused with a message if it is malformed."""

import os
import sys
from urllib.parse import urlsplit

MIN_KEY_LENGTH = 32
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def url(name: str, *schemes: str) -> str:
    """Empty if unset. The value is never echoed, since it may hold a password."""
    value = os.environ.get(name, "")
    if value and not value.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        sys.exit(f"{name} must start with {' or '.join(f'{scheme}://' for scheme in schemes)}.")
    try:
        urlsplit(value).port  # noqa: B018 (parsing it is the check)
    except ValueError:
        sys.exit(f"{name} has a malformed host or port.")
    return value


def choice(name: str, *choices: str) -> str:
    """The first choice if unset."""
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
    if len(os.environ["CEPHALOG_SECRET_KEY"]) < MIN_KEY_LENGTH:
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
