"""Where the automatic backups and the ledger go. docs/backups.md explains the variables."""

import os
from pathlib import Path

from deploy import data_folder, environment

backup_dir = os.environ.get("CEPHALOG_BACKUP_DIR") or f"{data_folder.location()}/backups"
BACKUP_DIR = Path(backup_dir).expanduser().resolve()
BACKS_UP_BY_ITSELF = environment.choice("CEPHALOG_BACKUPS", "automatic", "off") == "automatic"
BACKUP_PUBLIC_KEY = os.environ.get("CEPHALOG_BACKUP_PUBLIC_KEY", "").strip()
