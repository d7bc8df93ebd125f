"""The data folder, database, broker and mail."""

from pathlib import Path
from typing import Any

import environ
from platformdirs import user_data_dir

from deploy import data_folder, environment

env = environ.Env()


def folder() -> Path:
    """Made only when needed: with a database and a key from outside, the disk can be read-only."""
    return data_folder.private_folder(
        env("CEPHALOG_DATA_DIR", default="") or user_data_dir("cephalog")
    )


SECRET_KEY = env("CEPHALOG_SECRET_KEY", default="") or data_folder.secret_key(folder())
METRICS_TOKEN = env("CEPHALOG_METRICS_TOKEN", default="")

database: dict[str, Any]
if environment.url("DATABASE_URL", "postgres", "postgresql", "sqlite"):
    database = env.db_url("DATABASE_URL")
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": folder() / "cephalog.sqlite3"}
    data_folder.create_private_file(database["NAME"])
if "sqlite" in database["ENGINE"]:
    # A deferred transaction fails at once, instead of waiting, when it meets another writer.
    database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    # A database host that vanishes closes no connection, and would hold every thread.
    patience = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
    database["OPTIONS"] = patience | database.get("OPTIONS", {})
DATABASES = {"default": database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# In the database, so that sign-in rate limits hold across processes.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

BROKER_URL = environment.url("REDIS_URL", "redis", "rediss") or "memory://localhost/"

SENDS_EMAIL = bool(environment.url("EMAIL_URL", "smtp", "smtp+tls", "smtp+ssl"))
globals().update(env.email_url_config(env("EMAIL_URL", default="") or "dummymail://"))
EMAIL_TIMEOUT = 10
