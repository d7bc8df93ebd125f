import signal
from typing import Any

from clinic.management import base
from tasks import scheduler


class Command(base.Command):
    help = "Tells the workers when to look for due work. Needs the same settings as a worker."

    def handle(self, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        scheduler.run()
