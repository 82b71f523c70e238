"""The branches on the symptom evidence, with planted statements."""

import numpy as np
import pytest

from phqlab.core.corpus import Answer
from phqlab.core.observation import AnswerFeatures, Observation
from phqlab.core.statement import SYMPTOMS, Statement
from phqlab.estimators.default.estimator import DefaultEstimator

WIDTH = 40


def visit(name, statements, n_words, vector=None):
    features = (
        {} if vector is None else {"meaning": {"vector": vector, "symptoms": vector[:2], "weight": 1.0}}
    )
    answer = AnswerFeatures(Answer(""), n_words=n_words, statements=tuple(statements), features=features)
    return Observation(name, "", (answer,))


def said(random, share_reported, n, **fields):
    signs = np.where(random.random(n) < share_reported, 1.0, -1.0)
    return [Statement("", strengths={SYMPTOMS[at % 9]: sign}, **fields) for at, sign in enumerate(signs)]


def interviews(n, seed):
    """Eighteen answers go by the label, and a story of forty clauses does not."""
    random = np.random.default_rng(seed)
    y = random.uniform(0, 27, n)
    talks = [said(random, label / 27, 18, prompted=True) + said(random, random.random(), 40) for label in y]
    return [visit(f"{seed}-{person}", talk, 600) for person, talk in enumerate(talks)], y


def test_a_long_story_does_not_drown_the_answers_to_questions():
    fitted, (X, y) = DefaultEstimator(use="symptoms,evidence").fit(*interviews(80, 0)), interviews(300, 1)
    r = {name: np.corrcoef(predicted, y)[0, 1] for name, predicted in fitted.branches(X).items()}
    assert r["evidence"] < 0.55 and r["symptoms"] > 0.8


def test_the_evidence_takes_over_where_the_embedding_is_unlike_the_training_ones():
    random = np.random.default_rng(0)
    y = random.uniform(0, 27, 200)
    vectors = random.normal(size=(len(y), WIDTH)) + (y[:, None] - 13.5) / 16
    X = [visit(str(at), said(random, label / 27, 4), 40, vectors[at]) for at, label in enumerate(y)]
    fitted, well = DefaultEstimator(use="meaning,evidence").fit(X, y), said(random, 0, 4)
    usual, strange = (visit("new", well, 40, size * (-1.0) ** np.arange(WIDTH)) for size in (0.5, 4))
    branches = fitted.branches([usual, strange])
    assert branches["meaning"].min() > 10 and branches["evidence"].max() < 7
    by_the_usual_weights = fitted.weights_ @ [branches["meaning"][0], branches["evidence"][0]]
    expected = [by_the_usual_weights, branches["evidence"][1]]
    assert fitted.predict([usual, strange]) == pytest.approx(expected, abs=0.2)
