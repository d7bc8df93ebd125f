"""A cap on the memory that one piece of heavy work may take."""

import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

VARIABLE = "CEPHALOG_WORK_MEMORY_MB"
DEFAULT_MB = 3000  # A million rows take about 1,100, and so does training on 10,000 patients.
USAGE = Path("/proc/self/statm")  # Only Linux has it, and only Linux enforces the limit.


def cap_mb() -> int:
    value = os.environ.get(VARIABLE) or str(DEFAULT_MB)
    if not (value.isdecimal() and 0 < int(value) < 10**8):
        raise ImproperlyConfigured(f"{VARIABLE} must be a whole number, from 1 to 99999999.")
    return int(value)


@contextmanager
def capped() -> Iterator[None]:
    """Raises MemoryError in the block once the process has grown by the cap."""
    for pool in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(pool, "1")  # Or each core's unused buffers would count.
    earlier = resource.getrlimit(resource.RLIMIT_DATA)
    if USAGE.exists():
        limit = int(USAGE.read_text().split()[5]) * resource.getpagesize() + cap_mb() * 10**6
        lower = [value for value in earlier if value != resource.RLIM_INFINITY]
        resource.setrlimit(resource.RLIMIT_DATA, (min([limit, *lower]), earlier[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, earlier)


def exceeded() -> str:
    return f"It needs more memory than the {cap_mb():,} MB that {VARIABLE} allows."
