"""A throw-away database and broker, as environment variables."""

import os
import secrets
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

KINDS = ("SQLite", "PostgreSQL")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def missing(kind: str) -> str:
    is_ready = kind == "SQLite" or (_postgres_programs() and shutil.which("redis-server"))
    return "" if is_ready else "initdb and redis-server"


@contextmanager
def running(kind: str, folder: Path) -> Iterator[dict[str, str]]:
    variables = {
        "CEPHALOG_DATA_DIR": str(folder / "data"),
        "CEPHALOG_SECRET_KEY": secrets.token_urlsafe(50),
        "PYTHONWARNINGS": "ignore",  # Celery objects at length where this runs as root.
        "DJANGO_SETTINGS_MODULE": "benchmarks.service.settings",
    }
    if kind == "SQLite":
        yield variables
        return
    redis_port = free_port()
    redis = ["redis-server", "--port", str(redis_port), "--bind", "127.0.0.1", "--save", ""]
    with _postgres(folder) as url, subprocess.Popen(redis, stdout=subprocess.DEVNULL) as broker:
        try:
            yield variables | {
                "DATABASE_URL": url,
                "REDIS_URL": f"redis://127.0.0.1:{redis_port}/0",
            }
        finally:
            broker.terminate()


@contextmanager
def _postgres(folder: Path) -> Iterator[str]:
    """With its default settings."""
    programs, port, data = _postgres_programs(), free_port(), folder / "postgres"
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    if user:
        shutil.chown(folder, user)

    def call(program: str, *arguments: str) -> None:
        line = [f"{programs}/{program}", "-D", str(data), *arguments]
        subprocess.run(line, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

    call("initdb", "-U", "cephalog", "-A", "trust", "-E", "UTF8", "--no-locale")
    call("pg_ctl", "-l", f"{folder}/log", "-o", f"-p {port} -k {folder} -h 127.0.0.1", "start")
    try:
        yield f"postgres://cephalog@127.0.0.1:{port}/postgres"
    finally:
        call("pg_ctl", "-m", "immediate", "stop")


def _postgres_programs() -> Path | None:
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return Path(found).parent if found else None
