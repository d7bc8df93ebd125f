"""The chances that an outlook implies for one patient."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from clinic.treatments.rules import response
from diary.rules import months
from diary.rules.months import Period

CHRONIC_DAYS = 15
EVENTS = {"chronic": "reaching 15 headache days", "relapse": "losing the treatment response"}


def for_patient(
    outlook: Mapping[str, Any], month: Period, baseline: Period | None
) -> dict[str, Any]:
    """A chance is given only if it validated, and the event has not already happened.

    `baseline` is the month before a treatment that is still going.
    """
    now, before, limits = months.rate(month), months.rate(baseline), {}
    if now is not None and now < CHRONIC_DAYS:
        limits["chronic"] = CHRONIC_DAYS
    if (
        baseline
        and baseline["last"] < month["first"]
        and response.level(response.fall(before, now))
    ):
        limits["relapse"] = next(n for n in count() if not response.level(response.fall(before, n)))
    return {
        **{name: outlook[name] for name in ("horizon", "expected", "low", "high")},
        "chances": {
            name: outlook["at_least"][limits[name]] for name in outlook["chances"] if name in limits
        },
    }
