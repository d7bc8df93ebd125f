"""Cross-checks ICHD-3 criteria C and D against a third party's flags on 1,087 real attacks."""

import csv
from argparse import Namespace

from benchmarks import harness
from diary.rules import migraine_features


def run(options: Namespace) -> None:
    if not options.data:
        print("Needs --data, a folder that holds attack_features.csv.")
        return
    with (options.data / "attack_features.csv").open() as file:
        rows = [{name: text == "1" for name, text in row.items()} for row in csv.DictReader(file)]
    c = sum(
        row["flag_c"]
        is migraine_features.criterion_c(
            unilateral=row["unilateral"],
            pulsating=row["pulsating"],
            moderate_or_severe=row["moderate_or_severe"],
            worse_with_activity=row["worse_on_movement"],
        )
        for row in rows
    )
    d = sum(
        row["flag_d"]
        is migraine_features.criterion_d(
            nausea=row["nausea_or_vomiting"],
            vomiting=row["nausea_or_vomiting"],
            photophobia=row["photophobia"],
            phonophobia=row["phonophobia"],
        )
        for row in rows
    )
    harness.table(
        ["Criterion", "Rows that agree", "Rows"], [["C", c, len(rows)], ["D", d, len(rows)]]
    )
