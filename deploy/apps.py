from django.apps import AppConfig
from django.conf import settings

from deploy import logs


class DeployConfig(AppConfig):
    name = "deploy"

    def ready(self) -> None:
        if settings.LOG_FORMAT == "json":
            logs.capture_everything()
