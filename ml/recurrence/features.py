"""The one feature builder, for training and scoring. A row's features come from earlier days."""

from typing import Any

import numpy as np
import pandas as pd

from ml.recurrence.diaries import HISTORY_DAYS, TRACK_RECORD_DAYS, WINDOW, Timeline
from ml.validation import log_odds

PRIOR_DAYS = 2  # Rates start from this many imaginary days, so that a first day is not 0 or 100%.
SUBSET_PRIOR_DAYS = 4  # A rate over some days only starts from this many at the overall rate.
USUAL_CYCLE = 28

# Rates are on the log-odds scale. Of the paper's features, `dos` is left out because it
# identifies the person, and `medication` because it was recorded in hindsight.
HISTORY = {
    "long_run": ["rate_28", "rate_overall", "rate_weekday", "experience", "newness"],
    "last_two_weeks": ["rate_5", "rate_14"],
    "last_days": ["lag_1", "lag_2", "lag_3", "rate_2", "rate_after_same", "run", "after_gap"],
}
GROUPS = HISTORY | {
    "pain": ["last_pain"],
    "medication": ["medicated_yesterday", "medication_days_7"],
    "sleep": ["last_sleep"],
    "stress": ["last_stress"],
    "cycle": ["cycle_day", "menstrual_window"],
    "injection": ["days_since_injection"],
    "air_quality": ["air_quality"],
    "treatment_time": ["treatment_time"],
    "headache_type": ["aura", "no_aura"],
    "age": ["age"],
    "sex": ["female"],
}
FEATURES = [column for columns in GROUPS.values() for column in columns]


def build_features(days: pd.DataFrame, patients: pd.DataFrame) -> pd.DataFrame:
    """Prepared `days`, each with FEATURES and the counts that put them into words."""
    line = Timeline(days)
    medicated = days["acute_medication"]
    medication_known = line.total(medicated.notna(), -7, -1) > 0
    return days[["patient", "day", "headache", "usable"]].assign(
        **_headache_history(days, line),
        **_year(days),
        **_cycle(days["bleeding"] == 1, line),
        **_person(days, patients),
        last_pain=line.lag(days["intensity"], 1),
        medicated_yesterday=line.lag(medicated, 1),
        medication_days_7=np.where(medication_known, line.total(medicated == 1, -7, -1), np.nan),
        # A day's own answers are not in the diary until the day is.
        last_sleep=line.lag(days["sleep_hours"], 1),
        last_stress=line.lag(days["stress"], 1),
        air_quality=line.lag(days["air_quality"], 1),
    )


def _headache_history(days: pd.DataFrame, line: Timeline) -> dict[str, Any]:
    answer, back = days["headache"].to_numpy(), np.arange(HISTORY_DAYS)
    logged, headache, usable = ~np.isnan(answer), answer == 1, days["usable"].to_numpy()

    def counts(weights: Any, among: np.ndarray = logged) -> tuple[np.ndarray, np.ndarray]:
        # A usable day vouches for its own two weeks. Older days must be usable themselves.
        def count(marks: np.ndarray) -> np.ndarray:
            near = line.weighted(marks & ~usable, weights[:WINDOW])
            return near + line.weighted(marks & usable, weights)

        return count(among & headache), count(among)

    def shrunk(
        headaches: np.ndarray, total: np.ndarray, prior: Any = 0.5, weight: int = PRIOR_DAYS
    ) -> Any:
        return (headaches + weight * prior) / (total + weight)

    everything, two_weeks = counts(np.ones(HISTORY_DAYS)), counts(1.0 * (back < WINDOW))
    fading = {n: counts(0.5 ** (back / n)) for n in (2, 5, 14, 28)}
    overall, yesterday = shrunk(*everything), line.lag(answer, 1)
    after = [counts(np.ones(HISTORY_DAYS), logged & (yesterday == n)) for n in (0, 1)]
    states = [yesterday == 0, yesterday == 1]
    after_same = (
        np.select(states, [after[0][0], after[1][0]]),
        np.select(states, [after[0][1], after[1][1]]),
    )
    weekday = counts(1.0 * (back % 7 == 6))
    tallies = {
        ("headache_weight", "logged_weight"): fading[14],
        ("headache_weight_14", "logged_weight_14"): counts(0.5 ** (back / 14) * (back < WINDOW)),
        ("headache_days", "days_logged"): everything,
        ("headache_days_14", "days_logged_14"): two_weeks,
        ("headache_days_weekday", "days_logged_weekday"): weekday,
        ("headache_days_after_same", "days_logged_after_same"): after_same,
    }
    run = np.nan_to_num(line.days_since(logged & (answer != yesterday)), nan=HISTORY_DAYS)
    run = np.nan_to_num((2 * yesterday - 1) * run)
    return {
        **{f"lag_{n}": np.nan_to_num(2 * line.lag(answer, n) - 1) for n in (1, 2, 3)},
        **{f"rate_{n}": log_odds(shrunk(*pair)) for n, pair in fading.items()},
        "rate_overall": log_odds(overall),
        "rate_weekday": log_odds(shrunk(*weekday, overall, SUBSET_PRIOR_DAYS)),
        "rate_after_same": log_odds(shrunk(*after_same, overall, SUBSET_PRIOR_DAYS)),
        "run": np.sign(run) * np.log1p(abs(run)),
        "experience": np.log1p(everything[1]),
        "newness": PRIOR_DAYS / (everything[1] + PRIOR_DAYS),
        "after_gap": np.isnan(yesterday) & (everything[1] > 0),
        "run_days": run,
        **{
            name: tally
            for names, pair in tallies.items()
            for name, tally in zip(names, pair, strict=True)
        },
    }


def _year(days: pd.DataFrame) -> dict[str, Any]:
    line, usable = Timeline(days, TRACK_RECORD_DAYS), days["usable"]
    headaches = line.total(usable & (days["headache"] == 1), -TRACK_RECORD_DAYS, -1)
    logged = line.total(usable, -TRACK_RECORD_DAYS, -1)
    return {
        "rate_year": log_odds((headaches + PRIOR_DAYS / 2) / (logged + PRIOR_DAYS)),
        "headache_days_year": headaches,
        "days_logged_year": logged,
    }


def _cycle(bleeding: pd.Series, line: Timeline) -> dict[str, Any]:
    since_start = line.days_since(bleeding & (line.total(bleeding, -10, -1) == 0))
    last_length = line.at(since_start, since_start)
    length = np.where((last_length >= 21) & (last_length <= 40), last_length, USUAL_CYCLE)
    day = np.where(since_start < length + 7, since_start + 1, np.nan)
    # The next window is only expected, from the last cycle's length.
    return {
        "cycle_day": day,
        "menstrual_window": np.where(np.isnan(day), np.nan, (day <= 3) | (day >= length - 1)),
    }


def _person(days: pd.DataFrame, patients: pd.DataFrame) -> dict[str, Any]:
    columns = ["birth_day", "treatment_day", "female", "aura", "no_aura"]
    person = (
        patients.reindex(index=days["patient"], columns=columns).astype(float).set_axis(days.index)
    )
    in_treatment = (days["day"] - person["treatment_day"]).where(lambda value: value >= 0)
    return {
        "days_in_treatment": in_treatment,
        "treatment_time": np.log1p(in_treatment),
        "days_since_injection": _days_since_injection(days, patients),
        "age": (days["day"] - person["birth_day"]) / 365.25,
        **{column: person[column] for column in ("female", "aura", "no_aura")},
    }


def _days_since_injection(days: pd.DataFrame, patients: pd.DataFrame) -> pd.Series:
    given = patients.reindex(columns=["injection_days"])["injection_days"].explode().dropna()
    injections = pd.DataFrame({"patient": given.index, "given": given.to_numpy()}).astype(int)
    ordered = days[["patient", "day"]].astype(int).sort_values("day")
    latest = pd.merge_asof(
        ordered,
        injections.sort_values("given"),
        left_on="day",
        right_on="given",
        by="patient",
        allow_exact_matches=False,
        tolerance=HISTORY_DAYS,
    )
    return (latest["day"] - latest["given"]).set_axis(ordered.index)
