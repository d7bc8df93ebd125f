"""Runs granian's processes, each with a `Front` before Django."""

import multiprocessing
import os
import resource
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

BUFFER_BYTES = 32 * 1024  # For each connection, each way. It is also the limit on headers.
OPEN_FILES = 10_240  # The most that macOS grants.


def serve(*, host: str, port: int, workers: int, load: Callable[[str], Any]) -> None:
    """Serve until stopped. Each process calls `load` with the path of the WSGI application."""
    _allow_many_connections()
    # Otherwise glibc keeps each thread's peak apart. Only a process that starts afresh reads this.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    # Otherwise granian's own allocator is slow to give back the buffers of closed connections.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:1000,muzzy_decay_ms:0")
    multiprocessing.set_start_method("spawn", force=True)
    Granian(
        "deploy.wsgi.application",
        address=host,
        port=port,
        interface=Interfaces.RSGI,
        websockets=False,
        http=HTTPModes.http1,  # Telling the versions apart waits for a first byte, with no time-out.
        http1_settings=HTTP1Settings(
            header_read_timeout=1000 * settings.STALLED_HEADERS_SECONDS,
            max_buffer_size=BUFFER_BYTES,
        ),
        workers=workers,
        respawn_failed_workers=True,
        respawn_interval=0.5,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING,
    ).serve(target_loader=load)


def _allow_many_connections() -> None:
    """Raises the limit on open files, which a shell or systemd sets at 1,024 or only 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else hard
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
