"""The one comparison of candidate, baseline and current model, which decides what serves."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ml.evaluation.validation import CrossValidation


class Comparison(NamedTuple):
    candidate: CrossValidation
    baseline: CrossValidation
    current: CrossValidation | None  # None if there is none, or it is made like one of the others.
    beats_baseline: bool
    keeps_current: bool


def compare(
    validate: Callable[[Any], CrossValidation],
    *,
    candidate: Any,
    baseline: Any,
    current: Any = None,
    significant: bool = True,
) -> Comparison:
    """Validate the three models on the same folds, and compare their Brier scores.

    The current model is refitted from its hyperparameters, since it has seen the held-out rows.
    The gain over the baseline must be `significant`, unless that is turned off.
    """
    new, plain, old = validate(candidate), validate(baseline), None
    if current is not None and _describe(current) not in map(_describe, (candidate, baseline)):
        old = validate(current)
    loss, baseline_loss = new.losses.mean(), plain.losses.mean()
    beats_baseline = new.beats(plain) if significant else bool(loss < baseline_loss)
    keeps_current = old is not None and bool(old.losses.mean() < min(loss, baseline_loss))
    return Comparison(new, plain, old, beats_baseline, keeps_current)


def _describe(model: Any) -> str:
    return f"{type(model).__name__}({model.get_params(deep=False)!r})"
