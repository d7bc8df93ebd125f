"""A clinic's past BoNT-A cohort: one row for each patient and cycle."""

import re
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

from clinic.treatments.rules import predictors
from clinic.treatments.rules.predictors import BASELINE, Predictor, Values
from diary.imports.errors import FileError
from diary.imports.reading import cells
from diary.imports.reading.table import Table, plain_heading

RESULTS = {
    "headache_days_after": Predictor("Headache days after", "a month", (0, 31)),
    "migraine_days_after": Predictor("Migraine days after", "a month", (0, 31)),
    "hit6_after": Predictor("HIT-6 after", "36–78", (36, 78)),
    "reduction": Predictor("Reduction effects", "1–4", (1, 4)),
    "adverse_effects": Predictor("Adverse effects", "1–4", (1, 4)),
}
ALSO_HEADED = {
    "haemoglobin": ["hemoglobin"],
    "alt": ["gpt"],
    "ast": ["got"],
    **{
        key: [f"{plain_heading(key)} before", f"baseline {plain_heading(key)}"]
        for key in ("headache_days", "migraine_days", "hit6")
    },
}
HEADINGS = {
    "patient": ["patient", "patient id", "reference", "id"],
    "cycle": ["cycle", "infiltration"],
    "sex": ["sex", "gender"],
    **{
        key: [
            plain_heading(f"{name} {unit}")
            for name in (key, row.label, *ALSO_HEADED.get(key, []))
            for unit in ("", row.unit)
        ]
        for key, row in (BASELINE | RESULTS).items()
    },
}
_SUMMARY = re.compile(
    r"(grand |sub ?)?totals?|sum|count|overall|mean( sd)?|average|avg|median( iqr)?"
    r"|std ?dev|stdev|standard deviation|minimum|maximum"
)


class ImportedCycle(NamedTuple):
    """One row of the file: the predictors, and the measures `after` the cycle."""

    reference: str
    number: int
    values: Values
    after: Values


def read(file: BinaryIO) -> tuple[list[ImportedCycle], list[str]]:
    """The cycles, and notes on what was left out."""
    table = Table(file, HEADINGS, needs="patient")
    if not table.columns.keys() & RESULTS:
        raise FileError(f"No column gives an outcome. Add one of: {', '.join(RESULTS)}.")
    parsers: dict[str, Callable[[str], Any]] = {
        "patient": cells.reference,
        "cycle": cells.whole_number(1, 100),
        "sex": cells.one_of(
            {True: ("female", "f", "woman"), False: ("male", "m", "man"), None: ("other",)}
        ),
        **{key: _parser(row) for key, row in (BASELINE | RESULTS).items()},
        **dict.fromkeys(("reduction", "adverse_effects"), cells.whole_number(1, 4)),
    }
    rows: dict[tuple[str, int], dict[str, Any]] = {}
    problems, notes = [], table.notes
    for line, texts in table:
        if _SUMMARY.fullmatch(plain_heading(texts["patient"])):
            notes.append(f"Row {line}, “{texts['patient']}”, is left out: it sums up the others.")
            continue
        row = {}
        for key, text in texts.items():
            try:
                if text.casefold() not in cells.MISSING:
                    row[key] = parsers[key](text)
                elif key in ("patient", "cycle"):
                    raise ValueError("is empty, and every row needs one")
            except ValueError as error:
                problems.append(table.problem(line, key, text, error))
        if any(
            row.get(f"migraine_days{when}", 0) > row.get(f"headache_days{when}", 31)
            for when in ("", "_after")
        ):
            problems.append(f"Row {line}: there are more migraine days than headache days.")
        if not problems and rows.setdefault((row["patient"], row.get("cycle", 1)), row) != row:
            problems.append(
                f"Row {line}: this patient has another row for this cycle. Number them in a “cycle” column."
            )
    if problems or not rows:
        raise FileError(*problems or ["The file has no rows."])

    cycles = []
    for (reference, number), row in sorted(rows.items()):
        before = {"female": row.get("sex")} | {key: row[key] for key in BASELINE if key in row}
        after = {key: row[key] for key in RESULTS if key in row}
        cycles.append(ImportedCycle(reference, number, predictors.known(before), after))
    return cycles, notes


def _parser(predictor: Predictor) -> Callable[[str], Any]:
    if predictor.plausible:
        return cells.measure(*predictor.plausible, predictor.unit)
    return cells.flag
