import signal
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from clinic.management import base
from deploy.backups import service


class Command(base.Command):
    help = "Writes the whole database to one file. Cephalog can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="An earlier backup there is replaced.")

    def run_from_argv(self, argv: list[str]) -> None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # So the draft is removed.
        super().run_from_argv(argv)

    def handle(self, file: Path, **options: Any) -> None:
        try:
            manifest = service.back_up(file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from error
        self.stdout.write(
            f"Wrote {manifest['rows']:,} rows to {file}. It holds health data, and is not "
            "encrypted. The secret key is not in it: keep a copy of that elsewhere."
        )
