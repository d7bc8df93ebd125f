"""Runs one function in a process of its own, so that its memory, CPU and death stay there.

The process is a new interpreter: LightGBM and KNN hang in one that is forked after OpenMP has run.
"""

import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import django
from django.utils.module_loading import import_string

from clinic.management import memory

LONGEST_SECONDS = 2 * 3600  # The longest real work takes minutes.

logger = logging.getLogger("tasks.child")  # In the child, `__name__` is "__main__".


def call(function: Callable[[int], str], row_id: int) -> str:
    """Returns `function(row_id)`, as worked out in a child.

    Raises MemoryError if it went over the cap, and ChildProcessError if it failed otherwise.
    """
    path = f"{function.__module__}.{function.__name__}"
    watched, held = os.pipe()  # The system closes `held` however this process ends.
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, path, str(row_id)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=watched,
            stdout=subprocess.PIPE,
            timeout=LONGEST_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ChildProcessError(f"It was stopped after {LONGEST_SECONDS // 3600} hours.") from None
    finally:
        os.close(watched)
        os.close(held)
    match json.loads(child.stdout if child.returncode == 0 else "null"):
        case {"result": str(result)}:
            return result
        case {"error": "MemoryError"}:
            raise MemoryError(memory.exceeded())
        case {"error": kind, "text": text}:
            raise ChildProcessError(f"{kind}: {text}")
    logger.error("The process for %s(%s) ended with status %s.", path, row_id, child.returncode)
    raise ChildProcessError("Its process was killed or crashed, perhaps for lack of memory.")


def _main(path: str, row_id: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    reply = os.fdopen(os.dup(1), "w")
    _silence_native_code()
    with suppress(OSError):  # On a machine with less memory than the cap, Linux kills this first.
        Path("/proc/self/oom_score_adj").write_text("1000")
    django.setup()
    try:
        with memory.capped():
            outcome = {"result": import_string(path)(int(row_id))}
    except (Exception, KeyboardInterrupt) as error:
        logger.exception("%s(%s) failed.", path, row_id)
        kind = MemoryError if isinstance(error, MemoryError) else type(error)  # NumPy has its own.
        outcome = {"error": kind.__name__, "text": str(error)}
    with reply:
        json.dump(outcome, reply)


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def _silence_native_code() -> None:
    """Libraries in C write to both streams directly, past the log's format and its care."""
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)


if __name__ == "__main__":
    _main(*sys.argv[1:])
