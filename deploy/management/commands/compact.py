from typing import Any

from django.core.management import CommandError

from clinic.administration import storage
from clinic.management import base


class Command(base.Command):
    help = "Rewrites the database's files without what was deleted. Other work waits meanwhile."

    def handle(self, **options: Any) -> None:
        if not storage.compact():
            raise CommandError(
                "The database is busy, as during a backup, or the disk is full. Try again later."
            )
        self.stdout.write("The database’s files no longer hold deleted rows.")
