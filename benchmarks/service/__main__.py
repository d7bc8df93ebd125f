"""Measures one clinic, in the database that the environment names. Prints a JSON row for each result."""

import json
import sys
from collections.abc import Iterable
from importlib import import_module

import django

from benchmarks.service.result import Result

django.setup()

from benchmarks import seed  # noqa: E402
from benchmarks.service import commands, server  # noqa: E402


def emit(results: Iterable[Result]) -> None:
    for result in results:
        print(json.dumps(result), flush=True)
        print(
            f"  {result.name}: {result.ms:,.1f} ms ({result.tail_ms:,.1f})",
            file=sys.stderr,
            flush=True,
        )


size, skipped = int(sys.argv[1]), sys.argv[2:]
clinic = seed.clinic(size)
emit(commands.jobs(clinic))
with server.running() as web:
    for part in ("pages", "api", "phone", "peak", "worker", "forms"):
        if part not in skipped:
            emit(import_module(f"benchmarks.service.{part}").run(web, clinic))
    emit([Result("Web process, after every request above", 0, 0, web.web_mb())])
if "commands" not in skipped:
    emit(commands.run(clinic))
