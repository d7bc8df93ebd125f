from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from clinic.prediction.reports import response as report
from clinic.prediction.reports import section
from clinic.prediction.reports.section import Section
from clinic.prediction.studies.case_files import CaseFile
from clinic.prediction.studies.result import Options, Result
from clinic.treatments.cohort_file import RESULTS
from diary.imports.errors import FileError
from diary.imports.reading import cells
from diary.imports.reading.table import plain_heading
from ml.evaluation.folds import duplicate_groups
from ml.evaluation.importance import permutation_importance
from ml.lifecycle import Progress
from ml.papers.response import methods, rank_tests
from ml.papers.response.classifiers import CLASSIFIERS
from ml.papers.response.clustering import CLUSTERINGS
from ml.papers.response.consensus import consensus_tree
from ml.papers.response.selection import SELECTIONS
from ml.response import evaluation

MIN_EACH = 3  # Below this, an inner fold has nothing to learn from.
COMPARED = ("best", "logistic", "ibk+sa", "baseline")
TREATMENTS = {"plain": "", "selection": "+cfs", "annealing": "+sa"}
PAPER = (
    *(name + suffix for suffix in TREATMENTS.values() for name in CLASSIFIERS),
    *(f"naive-bayes+{name}" for name in SELECTIONS),
    *(f"{name}+sa" for name in CLUSTERINGS),
)

outcome = cells.one_of(
    {
        1: ("yes", "y", "true", "t", "1", "1.0", "high", "responder", "successful"),
        0: ("no", "n", "false", "f", "0", "0.0", "low", "non-responder", "unsuccessful"),
    }
)


@threadpool_limits.wrap(1)
def run(file: Path, progress: Progress, options: Options) -> Result:
    cases, is_paper = CaseFile(file, options.target), options.method == "paper"
    asked = cases.like(options.predict) if options.predict else None
    if later := [name for name in map(plain_heading, RESULTS) if name in cases.X]:
        cases.notes.append(f"Columns left out, as results of the cycle: {', '.join(later)}.")
    X, y, patients = cases.X.drop(columns=later), _outcomes(cases), cases.patients()
    if X.columns.empty:
        raise FileError("No column is left to predict from.")
    chosen = "best" if is_paper else options.method

    def model(name: str) -> Any:
        made = clone(methods.METHODS[name])
        return made.set_params(steps=options.steps) if name.endswith("+sa") else made

    found, seed, repeats = {}, options.seed or 0, 1 if is_paper else 2
    names = COMPARED if chosen == "best" else (chosen, "baseline")
    for name in dict.fromkeys((*names, *PAPER) if is_paper else names):
        progress(f"Validating: {name}")
        found[name] = evaluation.validate(model(name), X, y, patients, n_repeats=repeats, seed=seed)
    figures = {name: evaluation.scores(result) for name, result in found.items()}
    shortage, rate = evaluation.shortage(y, patients), evaluation.observed_rate(y, patients)
    is_tiny = rate["patients"] < evaluation.LEAVE_ONE_OUT_BELOW
    beats = not shortage and found[chosen].beats(found["baseline"])
    compared = "beats" if beats else "does not beat"
    verdict = shortage or f"“{chosen}” {compared} the observed rate by more than chance."
    summary = {
        "method": chosen,
        "beats_baseline": beats,
        "reason": verdict,
        "validated": figures[chosen],
        "baseline": figures["baseline"],
        "methods": figures,
        "observed": rate,
        "rows": len(y),
        "without_target": cases.without_target,
    }
    title = "Leaving out one patient at a time" if is_tiny else "Five outer folds"
    sections = [report.comparison(title, figures)]
    if is_paper:
        accuracies = {
            group: [figures[name + suffix]["accuracy"] or 0 for name in CLASSIFIERS]
            for group, suffix in TREATMENTS.items()
        }
        p, pairs = rank_tests.compare(accuracies)
        summary["comparison"] = {"p": p, "pairs": pairs}
        rows = [["Nemenyi", "Mean rank", "p"]] + [
            [" to ".join(row["pair"]), f"{row['rank_difference']:+.1f}", f"{row['p']:.3g}"]
            for row in pairs
        ]
        sections.append(Section(f"Kruskal–Wallis on outer accuracy: p = {p:.3g}", table=rows))
    if options.report or is_paper:
        progress("Explaining")
        summary["importance"] = groups = permutation_importance(found[chosen])
        summary["consensus"] = edges = consensus_tree(X, y)
        caveat = "" if beats else " (not validated, so it may be noise)"
        sections += [
            section.importance(groups[:12], f"{chosen}: PFI{caveat}", "On held-out rows."),
            report.consensus(f"Consensus tree{caveat}", edges),
        ]

    notes = [f"{len(y):,} rows and {X.shape[1]} columns.", *cases.notes]
    notes += [f"Observed rate: {report.observed(rate)}.", verdict, report.TUNED]
    result = Result("Response", notes, summary, sections)
    if asked is not None:
        # By default it does as a clinic would. A method asked for by name needs only enough patients.
        served = chosen if beats or not (chosen == "best" or shortage) else "baseline"
        if served != chosen:
            progress(f"{verdict} Every row gets the observed rate.")
        y_proba = model(served).fit(X, y).predict_proba(asked)[:, 1]
        result.predictions = {"probability": y_proba.round(4).tolist()}
    return result


def _outcomes(cases: CaseFile) -> np.ndarray:
    def read(label: Any) -> int:
        try:
            return outcome(str(label))
        except ValueError:
            raise FileError(
                f"The target “{str(label)[:40]}” is not yes or no, 1 or 0, or high or low."
            ) from None

    y = np.array([read(label) for label in cases.y])
    distinct = [len(set(duplicate_groups(cases.X[y == label]))) for label in (1, 0)]
    if min(distinct) < MIN_EACH and min(np.bincount(y, minlength=2)) < evaluation.MIN_EACH:
        raise FileError(
            f"Validation needs {MIN_EACH} different rows with each outcome. "
            f"The file has {distinct[0]} with a response and {distinct[1]} without."
        )
    return y


METHODS = dict.fromkeys([*methods.METHODS, "paper"], run)
