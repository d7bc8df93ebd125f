"""docs/operators.md lists the environment variables. None is required."""

from deploy.settings.accounts import *  # noqa: F403
from deploy.settings.api import *  # noqa: F403
from deploy.settings.logs import *  # noqa: F403
from deploy.settings.security import *  # noqa: F403
from deploy.settings.services import *  # noqa: F403
from deploy.settings.site import *  # noqa: F403
