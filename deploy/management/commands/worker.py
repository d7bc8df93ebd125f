from argparse import ArgumentParser
from typing import Any

from clinic.management import base
from tasks import worker
from tasks.app import QUEUES


class Command(base.Command):
    help = "Runs a Celery worker alone. Needs DATABASE_URL, REDIS_URL and CEPHALOG_SECRET_KEY."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", action="append", choices=QUEUES, help="Default: all.")

    def handle(self, queue: list[str] | None, **options: Any) -> None:
        worker.run(queue or QUEUES)
