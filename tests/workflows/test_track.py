import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import phqlab
from benchmarks.change import NOISE_SD, marked, simulate

TABLE = """speaker,date,predicted,status,phq9
better,2025-01-06,20,ok,21
better,2025-02-03,8,ok,6
=<b>worse,2025-02-03,15,ok,
=<b>worse,2025-01-06,5,ok,4
same,2025-01-06,9,ok,
same,2025-02-03,11,OK.,
once,2025-01-06,9,ok,
once,2025-02-03,,too few words,12
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "predictions.csv").write_text(TABLE)
    return tmp_path / "predictions.csv"


def test_the_command_lists_the_worse_first_and_calls_nobody_stable(cli, table, tmp_path):
    run = cli("track", table, "--out", tmp_path / "out", "--error", 2)
    changes = pd.read_csv(tmp_path / "out" / "changes.csv")
    assert changes[["speaker", "result", "reliable"]].to_numpy().tolist() == [
        ["'=<b>worse", "reliably worse", True],
        ["better", "reliably better", True],
        ["same", "no change detected", False],
        ["once", "too few visits", False],
    ]
    np.testing.assert_equal(changes["change"].to_numpy(), [10, -12, 2, np.nan])
    assert changes["true_change"][1] == -15
    assert changes["smallest_detectable"].tolist() == [pytest.approx(1.96 * 2 * 2**0.5, abs=1e-3)] * 4
    report = (tmp_path / "out" / "report.html").read_text()
    assert (report.count("<figure"), "<b>" in report) == (4, False)
    assert all("is 5.54 points" in text and "does not mean stable" in text for text in (report, run.out))


@pytest.mark.parametrize(("n_visits", "n_after", "labelled"), [(3, 1, True), (6, 3, True), (6, 3, False)])
def test_few_false_alarms_and_most_changes_found(n_visits, n_after, labelled):
    table, direction = simulate(3000, n_visits, n_after, np.random.default_rng(1))
    false, found = marked(table if labelled else table.drop(columns="truth"), direction)
    assert false <= 0.05
    assert found >= 0.8


def test_the_report_says_how_well_change_is_followed(tmp_path):
    table, _ = simulate(60, 2, 1, np.random.default_rng(0))
    tracking = phqlab.track(table, tmp_path)
    steps = table.groupby("speaker")[["truth", "predicted"]].diff().dropna()
    assert f"follows true change: r {steps.corr().iloc[0, 1]:.2f}" in (tmp_path / "report.html").read_text()
    assert tracking.changes["error_sd"][0] == pytest.approx(NOISE_SD, rel=0.2)


def test_a_number_beside_another_status_is_not_used_and_says_so(table):
    table.write_text(TABLE.replace("15,ok", "15,failed"))
    with pytest.warns(phqlab.PhqlabWarning, match="row 4: status is not ok"):
        assert "reliably worse" not in phqlab.track(table, error=2).changes["result"].tolist()


def test_a_questionnaire_added_without_a_model_costs_no_estimate():
    table = pd.DataFrame({"speaker": "a", "date": ["2025-01-06", "2025-02-03", "2025-03-03"]})
    table = table.assign(predicted=[4, 14, None], phq9=[None, None, 15], model_id=["m1", "m1", None])
    tracking = phqlab.track(table, error=2)
    assert (tracking.changes["change"][0], tracking.followed.problems) == (10, ())
    assert "reliably worse</td>" in tracking._repr_html_()


def test_tries_on_one_day_are_one_visit():
    dates = ["2025-01-06"] * 4 + ["2025-02-03"] * 4 + [""]
    table = pd.DataFrame({"speaker": "a", "date": dates, "predicted": [5] * 4 + [9] * 4 + [27]})
    with pytest.warns(phqlab.PhqlabWarning) as told:
        changes = phqlab.track(table, scale="phq9", error=2).changes
    assert changes.loc[0, ["result", "change", "n_visits"]].tolist() == ["no change detected", 4, 2]
    assert [str(each.message).split(": ")[1][:12] for each in told] == ["no date.", "6 rows share"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("date", "when", "--column date="),
        ("predicted", "guess", "--column predicted="),
        ("2025-02-03", "02/03/2025", "--date-order"),
        ("2025-02-03,8", "soon,8", "row 3"),
        ("20,ok,21", "20,ok,41", "runs from 0 to 27"),
        ("speaker", "speaker", "--error"),
    ],
)
def test_unusable_tables_say_what_to_do(cli, table, tmp_path, old, new, words):
    table.write_text(TABLE.replace(old, new))
    run = cli("track", table, "--out", tmp_path / "out")
    assert (run.code, words in run.err, (tmp_path / "out").exists()) == (2, True, False)


def test_it_needs_only_the_base_install_and_no_numba_without_repeated_questionnaires(table):
    table.write_text(TABLE.replace("8,ok,6", "8,ok,"))
    extras = "{'numba', 'torch', 'av', 'fastapi', 'pydantic', 'safetensors', 'platformdirs', 'py3langid'}"
    code = f"import phqlab, sys; phqlab.track(sys.argv[1], error=2); print({extras} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code, table], text=True) == "set()\n"
