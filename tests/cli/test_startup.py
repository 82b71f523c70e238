"""Importing is most of a short command's time, so each command may import only what it needs."""

import subprocess
import sys
from pathlib import Path

import pytest

import phqlab

RECORDING = Path(phqlab.__file__).parent / "demo_data" / "synthetic-answer.opus"
FOR_NO_SCORE = {
    *("torch", "transformers", "onnx", "ml_dtypes", "sklearn", "numba", "nltk", "simplemma"),
    *("scipy.stats", "scipy.optimize", "scipy.signal", "jinja2", "pydantic", "rich", "chardet", "langcodes"),
    *("phqlab.training", "phqlab.papers", "phqlab.report.evaluation"),
}
FOR_RECORDINGS = {"av", "ctranslate2", "faster_whisper", "huggingface_hub", "scipy.ndimage"}
LISTING = """
import atexit, sys
from phqlab.cli.main import main
atexit.register(lambda: print(*sys.modules))
main()
"""


def imported_by(*arguments):
    command = [sys.executable, "-c", LISTING, *map(str, arguments)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return set(printed.splitlines()[-1].split())


@pytest.mark.parametrize("command", [[], ["train"]])
def test_help_imports_nothing_heavy(command):
    modules = imported_by(*command, "--help")
    assert "click" in modules and not modules & {"numpy", "pandas", "torch"}


def test_commands_on_tables_import_no_models(tmp_path):
    rows = "".join(f"p{n % 9},2024-01-{n + 1:02},Well.,{n},{n},{n * 7 % 20}\n" for n in range(20))
    (table := tmp_path / "table.csv").write_text("speaker,date,text,phq9,truth,predicted\n" + rows)
    for command in (
        ("check", table),
        ("labels", table, "--out", tmp_path / "labels.csv"),
        ("evaluate", table, "--scale", "phq9", "--resamples", 100, "--out", tmp_path),
        ("models",),
    ):
        modules = imported_by(*command)
        assert "pandas" in modules and not modules & {"torch", "onnxruntime", "sklearn"}


@pytest.mark.parametrize("spoken", [False, True], ids=["typed", "spoken"])
def test_scoring_with_the_starter_imports_nothing_heavy(spoken, tmp_path):
    (typed := tmp_path / "a.txt").write_text("I have felt low and tired for weeks, and I sleep badly.")
    answer = RECORDING if spoken else typed
    phqlab.score(answer, cache=False)  # the first use downloads and converts the weights
    modules = imported_by("score", answer, "--cache", tmp_path / "empty")
    assert "onnxruntime" in modules
    assert modules & (FOR_NO_SCORE if spoken else FOR_NO_SCORE | FOR_RECORDINGS) == set()
