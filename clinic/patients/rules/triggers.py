from collections.abc import Iterable
from typing import Any

from clinic.patients.rules import association
from diary.rules.months import Days

SHORT_SLEEP_HOURS = 6
HIGH_STRESS = 7


def patterns(days: Days, names: Iterable[str]) -> list[dict[str, Any]]:
    """Compares only days on which the question was answered. Those never reported are left out."""

    def answered(field: str) -> dict[Any, Any]:
        return {day: row[field] for day, row in days.items() if row[field] is not None}

    ticked = answered("triggers")
    exposures = {
        name: {day: name in chosen for day, chosen in ticked.items()} for name in names
    } | {
        "short_sleep": {
            day: hours < SHORT_SLEEP_HOURS for day, hours in answered("sleep_hours").items()
        },
        "high_stress": {day: level >= HIGH_STRESS for day, level in answered("stress").items()},
    }
    reported = {name: exposed for name, exposed in exposures.items() if any(exposed.values())}
    order = ["linked", "no_clear_link", "not_enough_data"]
    return sorted(
        association.compare(days, reported),
        key=lambda result: (order.index(result["verdict"]), -(result["ratio"] or 0)),
    )
