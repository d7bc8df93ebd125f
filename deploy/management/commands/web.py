from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from deploy import processes
from deploy.management.base import ListeningCommand


class Command(ListeningCommand):
    help = "Runs the web server alone. Needs DATABASE_URL and CEPHALOG_SECRET_KEY."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--workers", type=int, default=2, help="Processes. Default: 2.")

    def handle(self, host: str, port: int, workers: int, **options: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be at least 1.")
        self.claim_address(host, port)
        processes.run_web(host, port, workers)
