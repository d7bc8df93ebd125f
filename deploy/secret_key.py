"""Finds the secret key. A new one is made only while no data depends on an older one."""

import os
import secrets
import sqlite3
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from deploy import data_folder, environment

FILE = "secret_key"
ANY_DATA = "SELECT 1 FROM diary_clinic UNION ALL SELECT 1 FROM diary_user LIMIT 1"
LOST = """\
The database holds data, but its secret key is not in {path} or CEPHALOG_SECRET_KEY.
Put your copy of the key in either place.
If it is lost for good, make a new one: (umask 077; openssl rand -hex 32 > '{path}')
The record and passwords are kept. API tokens and push notifications must be set up again,
and each member of staff needs `cephalog reset_second_factor EMAIL`."""


def from_environment() -> str:
    key = os.environ.get("CEPHALOG_SECRET_KEY", "")
    if key.startswith("$"):
        environment.check_key_length(key)  # It may be a variable's name that nothing has expanded.
        # Release 0.1.0 passed over such a key, and made one that second factors now depend on.
        path = Path(data_folder.location()).expanduser() / FILE
        if _read(path) not in ("", key):
            sys.exit(
                f"CEPHALOG_SECRET_KEY starts with $, so the key in use so far is the one in {path}. "
                "Set the variable to that file's content. To change keys instead, delete the file."
            )
    return key


def from_folder(database: dict[str, Any]) -> str:
    path = data_folder.make() / FILE
    if not path.exists() and not _holds_data(database):
        _generate(path)
    return _read(path) or sys.exit(LOST.format(path=path))


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except FileNotFoundError:
        return ""
    except OSError as error:
        sys.exit(f"Cannot read the secret key in {path}: {error.strerror}.")


def _generate(path: Path) -> None:
    # Linked into place whole, so that processes starting together read the same key.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(secrets.token_urlsafe(50))
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)


def _holds_data(database: dict[str, Any]) -> bool:
    """Ask the driver itself, since Django cannot connect until its settings have loaded."""
    if "sqlite" in database["ENGINE"]:
        return Path(database["NAME"]).is_file() and _sqlite_holds_data(database["NAME"])
    return bool(database["NAME"]) and _postgresql_holds_data(database)


def _sqlite_holds_data(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path, timeout=20)) as connection:
            is_set_up = connection.execute("PRAGMA table_info(diary_user)").fetchall()
            return bool(is_set_up and connection.execute(ANY_DATA).fetchall())
    except sqlite3.Error as error:
        sys.exit(f"The database cannot be used: {error}")


def _postgresql_holds_data(database: dict[str, Any]) -> bool:
    import psycopg  # Slow to load.

    address = {name.lower(): database[name] for name in ("HOST", "PORT", "USER", "PASSWORD")}
    options = {name: value for name, value in (address | database["OPTIONS"]).items() if value}
    try:
        with closing(psycopg.connect(dbname=database["NAME"], **options)) as connection:
            return bool(connection.execute(ANY_DATA).fetchall())
    except psycopg.errors.UndefinedTable:
        return False
    except psycopg.Error as error:
        sys.exit(f"The database cannot be used: {' '.join(str(error).split())}")
