"""The chance of a headache on a given day, and the outlook for the weeks after it.

Functions here take two tables:

- `days`: one row per patient and day, with `patient` (an integer), `day` (an ordinal), `headache`
  and `checked_in`. Optional: the columns in `diaries.ANSWERS`.
- `patients`: indexed by patient. Optional: `birth_day` and `treatment_day` (ordinals), `female`,
  `aura`, `no_aura`, and `injection_days` (a list of ordinals).

Any value may be missing.
"""

from ml.recurrence.baseline import RunningRate
from ml.recurrence.ensemble import RecurrenceEnsemble
from ml.recurrence.forecast import DAYS_NEEDED, forecast, outcomes, predict_rows
from ml.recurrence.training import fills_sample, train

__all__ = [
    "DAYS_NEEDED",
    "RecurrenceEnsemble",
    "RunningRate",
    "fills_sample",
    "forecast",
    "outcomes",
    "predict_rows",
    "train",
]
