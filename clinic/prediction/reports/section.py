from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from clinic.pages.figures import Figure
from clinic.prediction import figures
from ml.reports import Importance, Scores


@dataclass
class Section:
    title: str
    text: str = ""
    table: Sequence[Sequence[Any]] = field(default_factory=list)  # The first row is the header.
    figure: Figure | None = None
    wide: bool = False

    def as_text(self) -> str:
        rows = [[str(cell) for cell in row] for row in self.table]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(
            [self.title, *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]
        )


def number(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:.{digits}f}"


def with_interval(value: float | None, bounds: Sequence[float] | None, digits: int = 3) -> str:
    low, high = (number(bound, digits) for bound in bounds or (None, None))
    return f"{number(value, digits)} ({low} to {high})" if bounds else number(value, digits)


def auroc_and_brier(scores: Scores) -> list[str]:
    return [
        with_interval(scores.get("auroc"), scores.get("auroc_interval")),
        with_interval(scores.get("brier"), scores.get("brier_interval"), 4),
    ]


def importance(groups: Sequence[Importance], title: str, text: str) -> Section:
    rows = [
        [figures.group_name(row["group"]), with_interval(row["mean"], row["interval"], 4)]
        for row in groups
    ]
    return Section(
        title, text, [["Features", "Rise in Brier score"], *rows], figures.importance(groups)
    )
