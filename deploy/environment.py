"""Settings from the environment, each refused with a message if it is malformed."""

import os
import sys
from urllib.parse import urlsplit

MIN_KEY_LENGTH = 32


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
