"""Timing and printing, for every part."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

import psutil


def samples(
    *actions: Callable[[], object], repeats: int = 40, patience: float = 1e9
) -> list[list[float]]:
    """Each action's times in milliseconds. They take turns, so that a busy moment slows them all."""
    times: list[list[float]] = [[] for _ in actions]
    deadline = time.perf_counter() + patience
    while len(times[0]) < repeats and time.perf_counter() < deadline:
        for action, taken in zip(actions, times, strict=True):
            start = time.perf_counter()
            action()
            taken.append(1000 * (time.perf_counter() - start))
    return times


def milliseconds(
    *actions: Callable[[], object], repeats: int = 40, patience: float = 1e9
) -> list[float]:
    return [median(taken) for taken in samples(*actions, repeats=repeats, patience=patience)]


def manage(*arguments: object, refused: bool = False, **variables: str) -> float:
    """Runs a command, and returns its peak memory in MB."""
    line = [sys.executable, "manage.py", *map(str, arguments)]
    peak = 0
    with tempfile.TemporaryFile() as errors:
        process = psutil.Popen(
            line, stdout=subprocess.DEVNULL, stderr=errors, env=os.environ | variables
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        errors.seek(0)
        said = errors.read().decode()
    assert bool(process.returncode) == refused and "Traceback" not in said, said
    return peak / 2**20


def table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
