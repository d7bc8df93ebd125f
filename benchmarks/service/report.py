"""One table, with whatever is furthest from its target first."""

from typing import NamedTuple

from benchmarks import harness
from benchmarks.service.result import Result

Results = dict[tuple[str, int], dict[str, Result]]  # By database and size, then by name.


class Target(NamedTuple):
    ms: float = 0
    tail_ms: float = 0
    ratio: float = 0  # To stock.
    growth: float = 0  # From the smallest clinic to the largest.
    peak_mb: float = 0
    kb: float = 0

    def __str__(self) -> str:
        parts = {
            f"≤ {duration(self.ms)}": self.ms,
            f"tail ≤ {duration(self.tail_ms)}": self.tail_ms,
            f"≥ {self.ratio:g}× stock": self.ratio,
            f"grows ≤ {self.growth:g}×": self.growth,
            f"≤ {self.peak_mb:g} MB": self.peak_mb,
            f"≤ {self.kb:g} KB": self.kb,
        }
        return ", ".join(text for text, value in parts.items() if value)


LIST = Target(tail_ms=100, growth=2)
TARGETS = {  # By how the name starts.
    "Read a year": Target(ratio=2),
    "Sync 50": Target(ratio=8),
    "Save one": Target(8),
    "Refresh a phone": Target(kb=3),
    "Three years": Target(7),
    **dict.fromkeys(("Worklist", "Patient list", "Search"), LIST),
    "Chart: figures": Target(500),
    "Chart: charts": Target(1500),
    "Chart": Target(tail_ms=100),
    "Entry to fresh risk": Target(tail_ms=5000),
    "Score and explain": Target(20_000),
    "Two scoring workers": Target(ratio=1.6),
    "`retrain`": Target(120_000, peak_mb=2000),
    "Evening peak": Target(tail_ms=250),
    "`--help`": Target(1000),
    "Web process": Target(peak_mb=200),
}


def duration(ms: float) -> str:
    return f"{ms / 1000:.3g} s" if ms >= 1000 else f"{ms:.{2 if ms < 10 else 3}g} ms"


def show(results: Results) -> bool:
    """Returns whether every target was met."""
    names = dict.fromkeys(name for found in results.values() for name in found)
    rows = []
    for name in names:
        target = next((t for start, t in TARGETS.items() if name.startswith(start)), Target())
        runs = {run: found[name] for run, found in results.items() if name in found}
        share, why = max(_shares(target, runs))
        cells = [_cell(runs[run], target) if run in runs else "" for run in results]
        peak = max(run.peak_mb for run in runs.values())
        verdict = f"**missed: {why}**" if share > 1 else ""
        slowest = max(run.ms for run in runs.values())
        rows.append(
            (
                (share > 1, share if str(target) else 0, slowest),
                [name, target, *cells, f"{peak:.0f}" if peak else "", verdict],
            )
        )
    header = [
        "Work",
        "Target",
        *(f"{database}, {size:,}" for database, size in results),
        "Peak MB",
        "",
    ]
    harness.table(header, [row for _, row in sorted(rows, key=lambda row: row[0], reverse=True)])
    return not any(is_missed for (is_missed, *_), _ in rows)


def _shares(target: Target, runs: dict[tuple[str, int], Result]) -> list[tuple[float, str]]:
    """How much of each allowance is used. Nothing may grow faster than the clinic does."""
    shares = []
    for (database, size), run in runs.items():
        smaller = sorted(other for kind, other in runs if kind == database and other < size)
        shares += [
            (run.ms / target.ms if target.ms else 0, "time"),
            (run.tail_ms / target.tail_ms if target.tail_ms else 0, "time"),
            (target.ratio * run.ms / run.stock_ms if target.ratio else 0, "ratio"),
            (run.peak_mb / target.peak_mb if target.peak_mb else 0, "memory"),
            (run.kb / target.kb if target.kb else 0, "size"),
        ]
        if smaller and run.ms:
            base = smaller[0] if target.growth else smaller[-1]
            shares.append(
                (run.ms / runs[database, base].ms / (target.growth or size / base), "growth")
            )
    return shares


def _cell(run: Result, target: Target) -> str:
    if not run.ms:
        return f"{run.peak_mb:.0f} MB"
    tail = f" ({duration(run.tail_ms)})" if target.tail_ms else ""
    ratio = f", {run.stock_ms / run.ms:.1f}×" if run.stock_ms else ""
    return duration(run.ms) + tail + ratio + (f", {run.kb:.1f} KB" if run.kb else "")
