"""Every page, endpoint, command and job, for each size of clinic on each database."""

import json
import os
import subprocess
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from benchmarks.service import databases, report
from benchmarks.service.result import Result


def run(options: Namespace) -> None:
    results: report.Results = {}
    for database in options.database or databases.KINDS:
        if missing := databases.missing(database):
            print(f"{database} is left out: it needs {missing}.")
            continue
        for size in options.patients or (100, 1000):
            print(f"Measuring {size:,} patients on {database} …", file=sys.stderr, flush=True)
            results[database, size] = _measure(database, size, options.skip or [])
    options.missed |= not report.show(results)


def _measure(database: str, size: int, skipped: list[str]) -> dict[str, Result]:
    """In a process of its own, since Django takes its database from the environment."""
    with (
        tempfile.TemporaryDirectory() as folder,
        databases.running(database, Path(folder)) as variables,
    ):
        output = subprocess.check_output(
            [sys.executable, "-m", "benchmarks.service", str(size), *skipped],
            env=os.environ | variables,
        )
    return {row[0]: Result(*row) for row in map(json.loads, output.splitlines())}
