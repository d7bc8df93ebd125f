"""None of these tests has a database: `study` needs none."""

import json

import pandas as pd
import pytest
from django.core.management import CommandError

from clinic.pages import words
from deploy.demo.seed import real_diaries
from ml.papers import recurrence as paper
from tests.commands import command

DAYS = "patient,date,headache\n"


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "real.csv"
    path.write_bytes(real_diaries().read())
    return path


@pytest.fixture
def study(tmp_path):
    def run(text, *options, predict=None):
        (tmp_path / "train.csv").write_text(text)
        (tmp_path / "new.csv").write_text(predict or "")
        extra = ["--predict", tmp_path / "new.csv"] if predict else []
        return command("study", "recurrence", tmp_path / "train.csv", *options, *extra)

    return run


@pytest.mark.slow
def test_the_served_model_on_the_real_diaries(real, tmp_path):
    result = json.loads(
        command("study", "recurrence", real, "--json", "--report", tmp_path / "r.html")
    )
    figures = result["validated"]
    assert (result["beats_baseline"], result["rows"]) == (True, 4151)
    assert figures["auroc"] > 0.79
    assert figures["brier"] < 0.174 < result["baseline"]["brier"]
    assert 0.9 < figures["calibration_slope"] < 1.1
    assert all(0.75 <= outlook["coverage"] <= 0.85 for outlook in result["outlook"])
    for outlook in result["outlook"]:
        served = min(outlook["error"], outlook["baseline_error"])
        assert f"Off by {served:.2f} days" in (tmp_path / "r.html").read_text()
    assert "By sex and age" in (tmp_path / "r.html").read_text()


@pytest.mark.slow
def test_the_papers_figure_and_what_it_comes_to_on_unseen_patients(real, tmp_path, monkeypatch):
    quick = {name: found for name, found in paper.CLASSIFIERS.items() if name not in ("SVM", "MLP")}
    monkeypatch.setattr(paper, "CLASSIFIERS", quick)
    result = json.loads(
        command(
            "study",
            "recurrence",
            real,
            "--method",
            "paper",
            "--json",
            "--report",
            tmp_path / "r.html",
        )
    )
    assert list(result["row_counts"].values()) == [4151, 3941, 3790, 2430, 1360]
    assert result["published"]["auroc"] >= 0.86
    assert (result["validated"]["auroc"] < 0.6, result["beats_baseline"]) == (True, False)
    page = (tmp_path / "r.html").read_text()
    assert all(f"KNN: {part}" in page for part in ("ROC curves", "confusion matrices", "PFI"))


@pytest.mark.slow
def test_a_search_runs_to_its_end_and_uses_what_it_found(real, tmp_path, monkeypatch):
    """On the real diaries, with small grids: the paper's own take hours."""
    small = {"Random forest": {"n_estimators": [5, 10]}, "Gradient boosting": {"n_estimators": [5]}}
    small |= {
        "KNN": {"n_neighbors": [1], "weights": ["uniform", "distance"]},
        "LightGBM": {"n_estimators": [5, 10]},
    }
    monkeypatch.setattr(paper, "CLASSIFIERS", {name: paper.CLASSIFIERS[name] for name in small})
    monkeypatch.setattr(paper, "GRIDS", small)
    options = "--method", "paper", "--search", "--json", "--report", tmp_path / "r.html"
    result = json.loads(command("study", "recurrence", real, *options))
    assert list(result["classifiers"]) == [*small, "Ensemble"]
    assert result["published"]["auroc"] > 0.75 > 0.6 > result["validated"]["auroc"]
    # One neighbour gives only 0 or 1, and then AUROC is the mean recall.
    knn = result["classifiers"]["KNN"]["published"]
    assert knn["auroc"] == pytest.approx(knn["recall"])


def test_predictions_keep_the_files_order_and_use_only_earlier_rows(study):
    def predict(last):
        rows = f"b,2026-01-03,{last}\na,2026-01-01,no\nb,2026-01-01,yes\nb,2026-01-02,yes\n"
        rows += "a,2026-01-01,no\na,2026-01-02,\n"
        header, *values = study(
            DAYS + "1,2026-01-01,yes\n1,2026-01-02,no\n", predict=DAYS + rows
        ).split()
        assert header == "probability"
        return [float(value) for value in values]

    assert (
        predict("yes")
        == predict("no")
        == pytest.approx([0.747, 0.5, 0.5, 0.667, 0.5, 0.333], abs=0.001)
    )


def test_attacks_alone_are_not_trained_on_and_get_the_cohorts_rate(study, real):
    rows = pd.read_csv(real)
    attacks = rows[rows["headache"] == "yes"].to_csv(index=False)
    assert json.loads(study(attacks, "--json"))["rows"] == 0
    _, *values = study(DAYS + "1,2026-01-01,no\n", predict=attacks).split()
    assert list(map(float, values)) == pytest.approx(
        [25 / 51] * (rows["headache"] == "yes").sum(), abs=1e-6
    )


def diaries(patients, days, answer, step=1):
    dates = pd.date_range("2020-01-01", periods=days, freq=f"{step}D").date
    return "patient,date,headache,stress,sex\n" + "".join(
        f"{patient},{day},{answer(patient + n)},,\n"
        for patient in range(patients)
        for n, day in enumerate(dates)
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (diaries(30, 30, lambda n: "yes"), "headache-free"),
        (diaries(30, 30, lambda n: "no"), "a headache day"),
        (diaries(1, 600, lambda n: n % 2), "from 1"),
        (diaries(1, 1, lambda n: "no"), "from 1"),
        (diaries(30, 20, lambda n: "yes", step=3), "has 0 from 0"),
        (diaries(30, 10, lambda n: n % 2, step=200), "has 300 from 30"),
        (diaries(30, 20, lambda n: n % 2, step=40), "too far apart"),
    ],
    ids=[
        "always",
        "never",
        "one patient",
        "one row",
        "attacks only",
        "long gaps",
        "many long gaps",
    ],
)
def test_too_little_gives_a_reason_and_the_baseline(study, tmp_path, text, reason):
    result = json.loads(study(text, "--json", "--report", tmp_path / "r.html"))
    assert (result["method"], result["beats_baseline"]) == ("running_rate", False)
    assert reason in result["reason"]
    assert reason in study(text)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (DAYS + "1,2026-01-01,\n", [], "No row has a headache answer"),
        (DAYS + "1,2026-01-01,\n", ["--method", "paper"], "No row has a headache answer"),
        (DAYS + "1,2026-01-01,maybe\n", [], "train.csv: Row 2"),
        (DAYS + "1,2026-01-01,no\n", ["--method", "paper"], "needs a “time” column"),
        (DAYS, ["--method", "magic"], "served, paper"),
        (DAYS, ["--report", "absent/r.html"], "folder that exists"),
    ],
)
def test_bad_input_names_the_cause(study, text, options, message):
    with pytest.raises(CommandError, match=message):
        study(text, *options)


def test_fewer_than_five_patients_give_no_figures(study):
    few, enough = (json.loads(study(diaries(n, 30, lambda n: n % 2), "--json")) for n in (4, 5))
    assert few["validated"] == dict.fromkeys(enough["validated"])
    assert None not in enough["validated"].values()
    text = study(diaries(1, 30, lambda n: n % 2))
    assert "30 usable days of 1 patient. No figures" in text


def test_one_expected_day_is_singular():
    ahead = {"expected": 1.2, "horizon": 28, "low": 0, "high": 3, "chances": {}}
    assert words.outlook(ahead) == ["About 1 headache day in the next 28 (80% interval 0–3)."]
