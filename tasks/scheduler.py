from typing import Any

from celery import beat

from tasks.app import app

MAX_WAITING = 20


class Scheduler(beat.Scheduler):
    """Keeps no state, since due times are in the database. So a second one does no harm."""

    def apply_async(self, entry: Any, producer: Any = None, *args: Any, **options: Any) -> Any:
        # Messages carry nothing, so while no worker takes them, more would only fill the broker.
        if producer.channel.queue_declare(entry.options["queue"]).message_count < MAX_WAITING:
            return super().apply_async(entry, producer, *args, **options)
        return None


def run() -> None:
    beat.Service(app, scheduler_cls=Scheduler).start()
