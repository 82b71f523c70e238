import subprocess
import sys

import pytest


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "phqlab", *map(str, arguments)]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


@pytest.mark.parametrize("command", [[], ["train"]])
def test_help_imports_nothing_heavy(command):
    modules = imported_by(*command, "--help")
    assert "click" in modules and not modules & {"numpy", "pandas", "torch"}


def test_commands_on_tables_import_no_torch(tmp_path):
    rows = "".join(f"p{n % 9},2024-01-{n + 1:02},Well.,{n},{n},{n * 7 % 20}\n" for n in range(20))
    (table := tmp_path / "table.csv").write_text("speaker,date,text,phq9,truth,predicted\n" + rows)
    for command in (
        ("check", table),
        ("labels", table, "--out", tmp_path / "labels.csv"),
        ("evaluate", table, "--scale", "phq9", "--resamples", 100, "--out", tmp_path),
        ("models",),
    ):
        modules = imported_by(*command)
        assert "pandas" in modules and "torch" not in modules


@pytest.mark.parametrize(
    "arguments",
    [
        ("score", "missing.wav"),
        ("score", "a.txt", "--prevalence", "9"),
        ("score", "a.txt", "--model", "nowhere"),
        ("train", "missing.csv", "--out", "results"),
        ("features", "a.txt", "--set", "colour", "--out", "out.csv"),
        ("features", "a.txt", "--set", "text", "--out", "a.txt"),
        ("transcribe", "a.txt", "--out", "words.json"),
        ("transcribe", "a.txt", "--out", "words.doc"),
    ],
    ids=" ".join,
)
def test_bad_input_exits_2_with_one_message_and_writes_nothing(arguments, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("I have been well.")
    result = cli(*arguments)
    assert (result.code, result.out, result.err.count("error: ")) == (2, "", 1)
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]
