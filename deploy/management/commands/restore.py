from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from clinic.management import base
from deploy.backups import service
from diary.accounts import ledger

OTHER_KEY = (
    "The secret key is not the one that this backup was made under. Before you start Cephalog, "
    "put that one in CEPHALOG_SECRET_KEY, or in the data folder's secret_key file. Without it, "
    "push subscriptions and second factors stop working, and the erasure of someone known only "
    "from imported cases has not been repeated."
)
NO_LEDGER = (
    "No ledger for this backup was found at {places}. So erasures, refusals of training, removals of staff and "
    "changes of password made after it may NOT have been repeated. If you have the ledger, "
    "restore again into an empty database with --ledger FILE. If not, repeat them by hand."
)


class Command(base.Command):
    help = "Loads a backup into an empty database, and repeats the erasures made since."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path)
        add("--key", type=Path, metavar="FILE", help="The private key, if encrypted.")
        others = "One besides those in the backup folder and beside the file."
        add("--ledger", type=Path, action="append", default=[], metavar="FILE", help=others)

    def handle(self, file: Path, **options: Any) -> None:
        usual = sorted({ledger.path(), file.resolve().with_name(ledger.NAME)})
        ledgers = [*filter(Path.exists, usual), *options["ledger"]]
        try:
            manifest, replay = service.restore(file, key_file=options["key"], ledgers=ledgers)
        except OSError as error:
            raise CommandError(
                f"Cannot read {error.filename or file}: {error.strerror}."
            ) from error
        self.stdout.write(
            f"Restored {manifest['rows']:,} rows, as of {manifest['made_at'][:19]} UTC. "
            "Every API and FHIR token has ended."
        )
        if replay.has_ledger or replay.repeated:
            acts = ", ".join(f"{act} ({count})" for act, count in replay.repeated.items())
            self.stdout.write(
                f"Repeated from {' and '.join(map(str, ledgers))}: {acts or 'nothing'}."
            )
        if not replay.has_ledger:
            places = " or ".join(map(str, [*usual, *options["ledger"]]))
            self.stderr.write(NO_LEDGER.format(places=places))
        if replay.need_passwords:
            self.stdout.write(
                "These changed their password since, and need a new one, by a link or by "
                f"`changepassword EMAIL`: {', '.join(replay.need_passwords)}."
            )
        if manifest["key_fingerprint"] != service.key_fingerprint():
            self.stderr.write(OTHER_KEY)
