"""The data folder, database, backups, broker and mail."""

import os
from pathlib import Path
from typing import Any

from environ import Env  # Only its parsers: it reads a value that starts with $ as another's name.

from deploy import data_folder, environment, secret_key

METRICS_TOKEN = os.environ.get("CEPHALOG_METRICS_TOKEN", "")

database: dict[str, Any]
if database_url := environment.url("DATABASE_URL", "postgres", "postgresql", "sqlite"):
    database = Env.db_url_config(database_url)
else:
    file = data_folder.make() / "cephalog.sqlite3"
    if not file.exists():
        file.touch(mode=0o600)
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": file}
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

SECRET_KEY = secret_key.from_environment() or secret_key.from_folder(database)

# In the database, so that sign-in rate limits hold across processes.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

# The ledger is kept there too. docs/backups.md explains the variables.
backup_dir = os.environ.get("CEPHALOG_BACKUP_DIR") or f"{data_folder.location()}/backups"
BACKUP_DIR = Path(backup_dir).expanduser().resolve()
BACKS_UP_BY_ITSELF = environment.choice("CEPHALOG_BACKUPS", "automatic", "off") == "automatic"
BACKUP_PUBLIC_KEY = os.environ.get("CEPHALOG_BACKUP_PUBLIC_KEY", "").strip()

BROKER_URL = environment.redis_url() or "memory://localhost/"

email_url = environment.email_url()
SENDS_EMAIL = bool(email_url)
globals().update(Env.email_url_config(email_url or "dummymail://"))
EMAIL_TIMEOUT = 10
