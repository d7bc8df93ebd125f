from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from clinic.management import base
from deploy.backups import service

OTHER_KEY = (
    "The secret key is not the one that this backup was made under. Before you start Cephalog, "
    "put that one in CEPHALOG_SECRET_KEY, or in the data folder's secret_key file. Without it, "
    "API tokens, push subscriptions and second factors stop working."
)


class Command(base.Command):
    help = "Loads a backup into an empty database, SQLite or PostgreSQL, whichever it came from."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        try:
            manifest = service.restore(file)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        self.stdout.write(f"Restored {manifest['rows']:,} rows, as of {manifest['made_at']}.")
        if manifest["key_fingerprint"] != service.key_fingerprint():
            self.stderr.write(OTHER_KEY)
