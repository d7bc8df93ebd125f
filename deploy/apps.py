import gc

from django.apps import AppConfig
from django.conf import settings

from deploy import logs


class DeployConfig(AppConfig):
    name = "deploy"

    def ready(self) -> None:
        # At Python's 700, the collector takes a sixth of a large import.
        gc.set_threshold(50_000)
        if settings.LOG_FORMAT == "json":
            logs.capture_everything()
