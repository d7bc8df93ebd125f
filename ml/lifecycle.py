"""What training takes and returns, in every model family."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Report = TypeVar("Report")
Progress = Callable[[str], None]
# A version's estimators, by name and unfitted, so they hold nobody's data. Training takes these as
# `pinned`, and then tries no others.
Hyperparameters = dict[str, Any]

PINNED_BASELINE = "An administrator pinned a version that had no model here."
KEEPS_CURRENT = "The current version's hyperparameters did better on the same unseen patients."


def quiet(step: str) -> None:
    """Report no progress."""


@dataclass(kw_only=True)
class Training(Generic[Report]):
    model: Any  # The new model, or the family's baseline where that is all the data supports.
    method: str
    patients: int
    rows: int
    report: Report
    reason: str = ""  # Why it is the baseline, or why it may not replace the current model.
    replaces_current: bool = True
