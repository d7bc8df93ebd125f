"""Logs go to standard error. cli.py makes JSON the default for the commands that serve."""

from deploy import environment

LOG_FORMAT = environment.choice("CEPHALOG_LOG_FORMAT", "text", "json")
logs_requests = environment.choice("CEPHALOG_LOG_REQUESTS", "no", "yes") == "yes"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(message)s"},
        "json": {"()": "deploy.logs.JsonFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "clinic": {"level": "INFO"},
        "deploy.requests": {"level": "INFO" if logs_requests else "WARNING"},
        "tasks": {"level": "INFO" if LOG_FORMAT == "json" else "WARNING"},
        "django.request": {"level": "ERROR"},
    },
}
