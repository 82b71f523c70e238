from dataclasses import replace

import numpy as np
import pytest

from phqlab.core.corpus import Answer, Span
from phqlab.core.observation import AnswerFeatures, Observation
from phqlab.core.statement import Statement
from phqlab.core.timing import measure_timing
from phqlab.estimators.default.discovery import built_in_branches
from phqlab.estimators.default.estimator import DefaultEstimator
from phqlab.extraction.extractors.terms import Terms


@pytest.fixture(scope="module")
def visits():
    random, X = np.random.default_rng(0), []
    for person in range(30):
        chunks = random.normal(size=(2, 6))
        features = {
            "meaning": {"vector": chunks[0], "symptoms": chunks[0, :3], "chunks": chunks, "weight": 1.0},
            "terms": Terms().extract([" ".join(random.choice(["sad", "fine", "tired"], 5))], "cpu")[0],
            "acoustic": {"vector": random.normal(size=6), "weight": 1.0},
        }
        spans = (Span(0, 100 + person),)
        timing = measure_timing(spans, [], [], 400)
        answer = AnswerFeatures(Answer(""), n_words=400, spans=spans, timing=timing, features=features)
        said = (Statement("", strengths={"mood": random.uniform(-1, 1)}),)
        X.append(Observation(f"p{person}", "", (replace(answer, statements=said),)))
    return X, random.uniform(0, 27, len(X))


def test_typed_timed_and_recorded_visits_each_have_held_out_predictions(visits):
    fitted, [recorded] = DefaultEstimator().fit(*visits), visits[0][0].answers
    timed = replace(recorded, spans=(), features={n: recorded.features[n] for n in ("meaning", "terms")})
    typed = replace(timed, timing=measure_timing([], [], [], 400))
    available = fitted.available_branches([Observation("new", "", (a,)) for a in (typed, timed, recorded)])
    text = "meaning+symptoms+evidence+words"
    assert available == [text, f"{text}+voice", f"{text}+sound+voice"]
    assert set(available) <= set(fitted.held_out_)


def test_more_branches_need_no_more_calibrations(visits, monkeypatch):
    few, known = DefaultEstimator().fit(*visits), built_in_branches()
    for name in "abcde":
        monkeypatch.setitem(known, name, type(name, (known["sound"],), {"name": name}))
    many = DefaultEstimator(use=",".join(known)).fit(*visits)
    assert (len(few.branches_), len(many.branches_)) == (6, 11)
    assert len(many.held_out_) == len(few.held_out_) == 7
