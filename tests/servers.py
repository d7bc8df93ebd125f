"""Runs Cephalog as its users do: in processes of its own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message

ROOT = Path(__file__).parent.parent
MANAGE = [sys.executable, str(ROOT / "manage.py")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def environment(folder, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    return inherited | {"CEPHALOG_DATA_DIR": str(folder), **variables}


def manage(env, *arguments):
    return subprocess.run(
        [*MANAGE, *map(str, arguments)], env=env, capture_output=True, text=True, timeout=120
    )


def eventually(check, seconds=60, pause=0.2):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(pause)
    return result


@contextmanager
def running(command, env, cwd=ROOT, port=None):
    """Yields the URL that the command printed."""
    with subprocess.Popen(
        [*command, "--port", str(port or free_port())],
        env=env,
        cwd=cwd,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield next(line for line in process.stdout if "Open " in line).split()[-1].rstrip("/")
        finally:
            process.terminate()


@contextmanager
def mail_server():
    """Yields its port, and what it has received. It knows nobody whose address starts with "gone"."""
    messages = []

    class Keep(Message):
        async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
            if address.startswith("gone"):
                return "550 No such user"
            envelope.rcpt_tos.append(address)
            return "250 OK"

        def handle_message(self, message):
            messages.append(message)

    server = Controller(Keep(), hostname="127.0.0.1", port=free_port())
    server.start()
    try:
        yield server.port, messages
    finally:
        server.stop()
