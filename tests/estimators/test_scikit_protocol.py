from typing import Any

import numpy as np
import pytest
import sklearn
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import phqlab
from phqlab.core.observation import Observation
from phqlab.estimators.contract import Estimator

X = [Observation(f"p{n // 2}", str(n % 2), ()) for n in range(24)]
Y = np.arange(24.0)


class Shifted(Estimator):
    shift: float = 0.0
    inner: Any = None

    def describe(self): ...
    def _export(self): ...
    def _restore(self, state): ...

    def _fit(self, X, y, unlabelled):
        self.mean_ = y.mean()

    def _predict(self, X):
        return np.full(len(X), self.mean_ + self.shift)


def test_parameters_are_read_set_and_cloned_as_scikit_learn_does_it():
    estimator = Shifted(shift=2.0).set_params(inner__alpha=3.0, inner=Ridge())
    names = sorted(["scale", "cutoff", "task", "random_state", "shift", "inner"])
    estimator._get_param_names = lambda: names
    assert estimator.get_params() == BaseEstimator.get_params(estimator)
    assert repr(clone(estimator)) == "Shifted(inner=Ridge(alpha=3.0), shift=2.0)"
    assert is_regressor(estimator)
    with pytest.raises(ValueError, match="shfit"):
        estimator.set_params(shfit=1)
    with pytest.raises(NotFittedError):
        clone(estimator.fit(X, Y)).predict(X)


@pytest.mark.parametrize("routing", [False, True])
def test_pipelines_searches_and_cross_validation_take_an_estimator(routing):
    pipeline, folds = make_pipeline(FunctionTransformer(), Shifted()), phqlab.PersonFolds(3)
    with sklearn.config_context(enable_metadata_routing=routing):
        predicted = cross_val_predict(pipeline, X, Y, cv=folds)
        scores = cross_val_score(pipeline, X, Y, cv=folds, error_score="raise")
        search = GridSearchCV(pipeline, {"shifted__shift": [9.0, 0.0]}, cv=folds, error_score="raise")
        assert search.fit(X, Y).best_params_ == {"shifted__shift": 0.0}
    assert scores.tolist() == [r2_score(Y[test], predicted[test]) for _, test in folds.split(X, Y)]
    assert search.predict(X[:1]).tolist() == [11.5] and "Shifted" in search._repr_html_()
