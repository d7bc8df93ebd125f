"""Runs a command through Django."""

import sys

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.core.management import ManagementUtility, get_commands
from django.db import OperationalError


class Utility(ManagementUtility):
    def main_help_text(self, commands_only: bool = False) -> str:
        """Lists the commands, without Django's own for developers, some of which destroy data."""
        if commands_only or not apps.ready:
            return super().main_help_text(commands_only)
        ours = [name for name, app in get_commands().items() if app in ("clinic", "deploy")]
        names = "".join(f"    {name}\n" for name in sorted({*ours, "check", "migrate"}))
        return f"Commands:\n{names}\n`{self.prog_name} COMMAND --help` explains each."


def run() -> None:
    try:
        Utility().execute()
    except (OperationalError, ImproperlyConfigured) as error:  # From Django's own commands too.
        what = "database" if isinstance(error, OperationalError) else "settings"
        sys.exit(f"The {what} cannot be used: {' '.join(str(error).split())}")
