"""Cephalog's real processes, and callers who are signed in."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message
from django.db.models import F
from django.test import Client

from benchmarks.service.databases import free_port
from diary.accounts import devices, second_factor
from diary.models import Clinic, Patient, Task, User

CSRF = "a" * 32
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Caller:
    def __init__(self, port: int, **headers: str) -> None:
        self.connection = HTTPConnection("127.0.0.1", port)
        self.used_at = 0.0
        self.headers = {"Content-Type": "application/json", **headers}

    def send(self, path: str, body: Any = None, method: str = "") -> tuple[int, bytes]:
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        if time.monotonic() - self.used_at > 5:  # The server may have closed it.
            self.connection.close()
        self.used_at = time.monotonic()
        self.connection.request(method or ("POST" if body else "GET"), path, content, self.headers)
        response = self.connection.getresponse()
        self.location = response.getheader("Location", "")
        return response.status, response.read()

    def submit(self, path: str, form: bytes) -> str:
        """Returns where it led. A form that was refused, or a lapsed sign-in, fails."""
        assert self.send(path, form)[0] == 302 and "login" not in self.location, path
        return self.location

    def __call__(self, path: str, body: Any = None, method: str = "") -> bytes:
        status, content = self.send(path, body, method)
        assert status in (200, 201), f"{path}: {status} {content[:200]!r}"
        return content


@dataclass
class Web:
    port: int
    processes: list[psutil.Process]

    def browser(self, user: User, **headers: str) -> Caller:
        cookie = f"sessionid={session_of(user)}; csrftoken={CSRF}"
        return Caller(self.port, Cookie=cookie, **{"X-CSRFToken": CSRF} | headers)

    def program(self, user: User) -> Caller:
        return Caller(self.port, Authorization=f"Bearer {devices.issue_token(user)[0]}")

    def web_mb(self) -> float:
        """Of the largest process that answers requests."""
        family = self.processes[0].children(recursive=True)
        group = os.getpgid(self.processes[0].pid)  # A worker and its children are in another.
        return max(_peak_mb(process) for process in family if os.getpgid(process.pid) == group)

    def worker_mb(self) -> float:
        everyone = [p for top in self.processes for p in (top, *top.children(recursive=True))]
        return max(map(_peak_mb, everyone))


def _peak_mb(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status")  # Only Linux keeps the high-water mark.
    peak = status.exists() and re.search(r"VmHWM:\s+(\d+)", status.read_text())
    return int(peak[1]) / 2**10 if peak else process.memory_info().rss / 2**20


def session_of(user: User) -> str:
    client = Client()
    client.force_login(user)
    return client.cookies["sessionid"].value


def account(patient: Patient) -> User:
    patient.user = User.objects.get_or_create(email=f"{patient.pk}@bench.invalid")[0]
    patient.save(update_fields=["user"])
    return patient.user


def administrator(clinic: Clinic) -> User:
    user, is_new = User.objects.get_or_create(email="staff@bench.invalid")
    if is_new:
        clinic.memberships.create(user=user, role="administrator")
        clinic.patients.filter(pk__lte=400).update(clinician=user)
        second_factor.set_up(user, "A" * 32, "")
    return user


def wait_until(check: Callable[[], object], seconds: float = 900) -> None:
    deadline = time.monotonic() + seconds
    while not check():
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)


def wait_for_worker() -> None:
    tasks = Task.objects.filter(kind__in=[Task.Kind.SCORE, Task.Kind.REVIEW])
    wait_until(lambda: not tasks.due().exists())
    # A batch that failed is no longer due either.
    assert (
        not Patient.objects.exclude(forecast__revision=F("revision"))
        .filter(revision__gt=0)
        .exists()
    )


@contextmanager
def running() -> Iterator[Web]:
    """`serve` on SQLite, and on PostgreSQL the separate processes of a deployment."""
    port = free_port()
    lines = [f"serve --port {port}"]
    if "DATABASE_URL" in os.environ:
        lines = [
            f"web --port {port}",
            "worker --queue scoring",
            "worker --queue training",
            "scheduler",
        ]
    env = os.environ | {"CEPHALOG_LOG_FORMAT": "json"}
    with ExitStack() as stack:
        web = Web(port, [])
        for line in lines:
            command = [sys.executable, "-m", "django", *line.split()]
            process = stack.enter_context(psutil.Popen(command, stdout=subprocess.DEVNULL, env=env))
            stack.callback(process.terminate)
            web.processes.append(process)
        wait_until(lambda: is_ready(port), 60)
        Task.objects.filter(patient__lte=3).bring_forward()  # Loads the models.
        wait_for_worker()
        yield web


@contextmanager
def mail() -> Iterator[tuple[str, list[Any]]]:
    """Yields a mail server's address, and what it has received."""
    received: list[Any] = []

    class Keep(Message):
        def handle_message(self, message: Any) -> None:
            received.append(message)

    smtp = Controller(Keep(), hostname="127.0.0.1", port=free_port())
    smtp.start()
    try:
        yield f"smtp://127.0.0.1:{smtp.port}", received
    finally:
        smtp.stop()


def is_ready(port: int) -> bool:
    with suppress(OSError):
        return Caller(port).send("/readyz")[0] == 200
    return False
