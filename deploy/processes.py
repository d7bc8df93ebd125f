"""Runs the web server, alone or beside a worker that stops with it."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

import django
from django.conf import settings
from django.core.management import CommandError
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)


def check_port(host: str, port: int) -> None:
    """Refuses a port that is in use, which the server would share with its other owner."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        problem = f"Cannot listen on {host}:{port}. Choose another --port. {error}"
        raise CommandError(problem) from error


def run_web(host: str, port: int, workers: int = 1) -> None:
    from deploy.http import server

    _end_with_parent(signal.SIGTERM)
    server.serve(host=host, port=port, workers=workers, load=_load_application)


def run_all(host: str, port: int, on_ready: Callable[[], None]) -> None:
    """Runs the web server and a worker until interrupted, and restarts either if it stops."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    web, worker = _start(run_web, host, port), _start(_worker)
    try:
        while not _answers(host, port):
            if not web.is_alive():
                raise CommandError("The web server did not start.")
            time.sleep(0.05)
        on_ready()
        while stopped := wait([web.sentinel, worker.sentinel]):
            time.sleep(1)
            if web.sentinel in stopped:
                logger.error("The web server stopped, and is being started again.")
                web = _start(run_web, host, port)
            if worker.sentinel in stopped:
                logger.error("The worker stopped, and is being started again.")
                worker = _start(_worker)
    except KeyboardInterrupt:
        pass
    finally:
        worker.kill()  # Its work is in the database, and resumes at the next start.
        web.terminate()
        web.join()


def _start(target: Callable[..., None], *args: Any) -> BaseProcess:
    # Spawned, not forked: the web process must not inherit the ML stack or a connection.
    process = multiprocessing.get_context("spawn").Process(target=target, args=args)
    process.start()
    return process


def _answers(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True


def _end_with_parent(how: signal.Signals) -> None:
    def watch(parent: BaseProcess) -> None:
        parent.join()
        os.kill(os.getpid(), how)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=[parent], daemon=True).start()


def _load_application(path: str) -> Any:
    _end_with_parent(signal.SIGKILL)  # An orphan would keep the port from its successor.
    application = import_string(path)
    import_module(settings.ROOT_URLCONF)  # Or the first request would wait for every view to load.
    gc.freeze()  # Or each full collection walks all of Django.
    gc.set_threshold(5000)  # At that of `apps.py`, dead replies would hold 90 MB more.
    sys.setswitchinterval(0.001)  # A sync would wait 5 ms behind an export at each of its queries.

    from deploy.http.front import Front  # It needs Django to be set up.

    return Front(application)


def _worker() -> None:
    os.setpgrp()  # Ctrl-C is for the parent, which then ends this process.
    _end_with_parent(signal.SIGKILL)
    django.setup()

    from tasks import app, scheduler, worker

    # In one process, as the in-memory broker needs.
    threading.Thread(target=scheduler.run, daemon=True).start()
    worker.run(app.QUEUES)
