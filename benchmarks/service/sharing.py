"""How much sooner two scoring workers finish a clinic than one. Only PostgreSQL allows two."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial

from django.db import connection

from benchmarks import harness
from benchmarks.service import result
from benchmarks.service.result import Result
from diary.models import Clinic, Task
from diary.work import batches, rescoring

FEWEST_PATIENTS = 10 * batches.SIZE  # With fewer, the last batch decides the time.
# The worker's own sweep, started by a line of input so that no scheduler's pause is timed.
WORKER = """
import gc, sys
from clinic.prediction.scoring import score_due
gc.freeze()
for _ in sys.stdin:
    score_due()
    print("done", flush=True)
"""


def run(clinic: Clinic) -> Iterator[Result]:
    if connection.vendor != "postgresql" or clinic.patients.count() < FEWEST_PATIENTS:
        return
    line = [sys.executable, "manage.py", "shell", "-v0", "-c", WORKER]
    with ExitStack() as stack:
        workers = [
            stack.enter_context(
                subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
            )
            for _ in range(2)
        ]
        for worker in workers:  # Loads the models.
            Task.objects.filter(patient__lte=batches.SIZE).bring_forward()
            _sweep([worker])
        one, two = harness.samples(
            *(partial(_rescore, clinic, workers[:count]) for count in (1, 2)), repeats=3
        )
    yield result.of("Two scoring workers, with one as stock", two, 0, stock=one)


def _rescore(clinic: Clinic, workers: Sequence[subprocess.Popen[bytes]]) -> None:
    rescoring.rescore_all(clinic)
    _sweep(workers)
    assert not Task.objects.filter(kind=Task.Kind.SCORE).unfinished().exists()


def _sweep(workers: Sequence[subprocess.Popen[bytes]]) -> None:
    for worker in workers:
        assert worker.stdin
        worker.stdin.write(b"\n")
    for worker in workers:
        assert worker.stdout and worker.stdout.readline() == b"done\n"
