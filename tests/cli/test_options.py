import dataclasses
import inspect
import sys
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import click
import pandas as pd
import pytest
from click.testing import CliRunner

import phqlab
from phqlab.cli.deriving import command
from phqlab.cli.main import app
from phqlab.evaluation.options import EvaluationOptions
from phqlab.interface import options
from phqlab.interface.signatures import Option, documented
from phqlab.server.settings import Settings

COMMANDS = {name.replace("-", "_"): each for name, each in app.commands.items()}
COMMANDS["erase_cache"] = COMMANDS.pop("cache").commands["erase"]
FUNCTIONS = [name for name in phqlab.__all__ if name.islower()]
PYTHON_ONLY = {"serve": {"token", "on_ready"}}


def parameters(name):
    return inspect.signature(getattr(phqlab, name)).parameters


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_and_its_function_take_the_same_options(name):
    flags = {option.name for option in COMMANDS[name].params}
    assert flags == set(parameters(name)) - PYTHON_ONLY.get(name, set())
    assert all(option.help for option in COMMANDS[name].params)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_in_python_documents_every_option(name):
    assert all(f"\n{option} : " in getattr(phqlab, name).__doc__ for option in parameters(name))


def test_an_option_has_one_default_in_every_function_and_record():
    defaults = defaultdict(set)
    for name in FUNCTIONS:
        for option in parameters(name).values():
            optional = option.kind is option.KEYWORD_ONLY and option.default is not option.empty
            if optional and option.name not in ("model", "folds"):  # train may use a corpus's own split
                defaults[option.name].add(option.default or None)
    for field in (*dataclasses.fields(EvaluationOptions), *dataclasses.fields(Settings)):
        if field.name != "help_text":
            defaults[field.name].add(field.default or None)
    assert {name: found for name, found in defaults.items() if len(found) > 1} == {}


def test_a_new_command_needs_only_its_function():
    @documented
    def tally(
        inputs: options.Inputs,
        out: options.OutFolder = None,
        *,
        columns: options.Columns = None,
        seed: options.Seed = 0,
        with_quotes: Annotated[bool | None, Option("Also the words.")] = None,
    ) -> None:
        """Count."""

    new, calls = click.Group(), []
    command(new, tally)(lambda **given: calls.append(given))
    (new,) = new.commands.values()
    assert CliRunner().invoke(new, ["a"]).exit_code == 2
    CliRunner().invoke(new, ["a", "b", "--out", "c", "--column", "text=x=y", "--no-with-quotes"])
    paths = {"inputs": [Path("a"), Path("b")], "out": Path("c")}
    assert calls == [paths | {"columns": {"text": "x=y"}, "seed": 0, "with_quotes": False}]
    assert "with_quotes : bool, optional\n    Also the words." in tally.__doc__


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="resample"):
        phqlab.train("corpus.csv", resample=100)


@pytest.mark.parametrize(
    ("name", "missing", "extra"),
    [
        *[(name, "onnx", "score") for name in ("demo", "estimator", "features", "fetch", "load_model")],
        *[(name, "faster_whisper", "score") for name in ("dataset", "score", "train", "transcribe")],
        ("serve", "fastapi", "server"),
    ],
)
def test_a_missing_extra_is_named(name, missing, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, missing, None)
    required = ["a" for option in parameters(name).values() if option.default is option.empty]
    with pytest.raises(phqlab.MissingExtraError, match=rf"{name} needs the '{extra}' extra"):
        getattr(phqlab, name)(*required[: 0 if name == "estimator" else None])


@pytest.mark.parametrize("missing", ["torch", "nltk"])
def test_a_papers_model_names_its_extra_before_anything_is_read(missing, monkeypatch):
    monkeypatch.setitem(sys.modules, missing, None)
    corpus = pd.DataFrame({"speaker": list("abcdefghij"), "text": "I am well.", "phq9": range(10)})
    monkeypatch.setattr("phqlab.scoring.observations.extract_features", None)
    with pytest.raises(phqlab.MissingExtraError, match="tfidf-svm needs the 'models' extra"):
        phqlab.train(corpus, model="default,tfidf-svm")


def fields_in(record):
    """Every field of a record and of the records inside it."""
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        yield from fields_in(value) if dataclasses.is_dataclass(value) else [(field.name, value)]


@pytest.mark.parametrize(
    ("name", "worker", "given"),
    [
        (
            "train",
            "phqlab.training.train.train_models",
            {"scale": "phq8", "cutoff": 9, "labels": "l.csv", "columns": {"text": "t"}, "date_order": "dmy"}
            | {"coding": "1-4", "participant": "p", "language": "zh", "speech_encoder": "s", "folds": 3}
            | {"text_encoder": "t", "keep_questionnaire": True, "learning_curve": True, "by": ("sex",)}
            | {"prevalence": 0.2, "reliability": 0.8, "natural": "n.csv", "width": 0.3, "resamples": 500}
            | {"seed": 7, "device": "cpu", "workers": 2},
        ),
        (
            "serve",
            "phqlab.server.running.run_server",
            {"host": "localhost", "port": 1, "names": ("n",), "token": "t" * 16, "tls_cert": "c", "queue": 2}
            | {"tls_key": "k", "store": "s", "error": 3, "help_text": "h", "prevalence": 0.2}
            | {"max_megabytes": 4, "max_minutes": 5, "device": "cpu"},
        ),
    ],
)
def test_each_option_reaches_the_field_of_its_name(name, worker, given, monkeypatch):
    found = {}
    monkeypatch.setattr(worker, lambda first, record, last: found.update(fields_in(record)))
    getattr(phqlab, name)("a", **given)
    assert {option: found[option] for option in given} == given
