from collections.abc import Sequence
from statistics import median
from typing import NamedTuple


class Result(NamedTuple):
    name: str
    ms: float
    tail_ms: float  # The 95th centile, unless the name says otherwise.
    peak_mb: float
    stock_ms: float = 0
    kb: float = 0  # The size of the reply.


def of(
    name: str,
    times: Sequence[float],
    peak_mb: float,
    stock: Sequence[float] = (0,),
    tail: float = 0.95,
) -> Result:
    worst = sorted(times)[min(int(tail * len(times)), len(times) - 1)]
    return Result(name, median(times), worst, peak_mb, median(stock))
