"""`cephalog` and `manage.py`."""

import io
import os
import sys

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.core.management import ManagementUtility, get_commands
from django.db import OperationalError

from deploy import environment

# Processes that run apart share no folder, so they cannot fall back on one.
SHARED = ["DATABASE_URL", "CEPHALOG_SECRET_KEY"]
NEEDS = {"web": SHARED, "worker": [*SHARED, "REDIS_URL"], "scheduler": [*SHARED, "REDIS_URL"]}


class Utility(ManagementUtility):
    def main_help_text(self, commands_only: bool = False) -> str:
        """Without Django's commands for developers, some of which destroy data."""
        if commands_only or not apps.ready:
            return super().main_help_text(commands_only)
        ours = [name for name, app in get_commands().items() if app in ("clinic", "deploy")]
        names = "".join(f"    {name}\n" for name in sorted({*ours, "check", "migrate"}))
        return f"Commands:\n{names}\n`{self.prog_name} COMMAND --help` explains each."


def main() -> None:
    command = sys.argv[1] if sys.argv[1:] else ""
    # The demo's sign-in buttons exist only in its own settings, so `serve` cannot expose them.
    is_demo = command == "demo"
    os.environ["DJANGO_SETTINGS_MODULE"] = "deploy.demo.settings" if is_demo else "deploy.settings"
    if command == "createsuperuser":
        sys.exit("Cephalog has no superuser. `create_clinic` and `invite` add administrators.")
    if command in NEEDS and not {"-h", "--help"} & set(sys.argv):
        environment.require(command, NEEDS[command])
    if command in (*NEEDS, "serve") and not os.environ.get("CEPHALOG_LOG_FORMAT"):
        os.environ["CEPHALOG_LOG_FORMAT"] = "json"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Exports are UTF-8 under cron's locale too.
    try:
        Utility().execute()
    except (OperationalError, ImproperlyConfigured) as error:  # From Django's own commands too.
        what = "database" if isinstance(error, OperationalError) else "settings"
        sys.exit(f"The {what} cannot be used: {' '.join(str(error).split())}")
