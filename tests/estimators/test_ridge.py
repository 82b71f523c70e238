import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from phqlab.estimators.ridge import PENALTIES, fit_ridge, plausibility, ridge_paths


@given(st.integers(6, 150), st.integers(1, 200), st.booleans(), st.integers(0, 99))
def test_the_path_agrees_with_scikit_learn(n_rows, n_columns, sparse, seed):
    random = np.random.default_rng(seed)
    x = (random.normal(0.3, 1, (n_rows, n_columns)) / n_columns**0.5).astype(np.float32)
    y = 10 + 5 * x[:, 0] + random.normal(size=n_rows)
    trained = np.arange(n_rows)[:, None] % 3 != np.arange(4)
    penalties = np.array([0.5, 20])
    *_, (coefs, fitted) = ridge_paths(csr_array(x) if sparse else x, y, trained, penalties)
    for index, penalty in enumerate(penalties):
        for fit, rows in enumerate(trained.T):
            theirs = Ridge(penalty).fit(x[rows].astype(float), y[rows])
            np.testing.assert_allclose(fitted[index, :, fit], theirs.predict(x), atol=5e-3)
        np.testing.assert_allclose(coefs[index], theirs.coef_, atol=5e-3)


def test_held_out_predictions_of_noise_know_nothing():
    random = np.random.default_rng(0)
    x, y = random.normal(0, 0.03, (300, 1000)).astype(np.float32), random.normal(size=300)
    fit = fit_ridge(x, y, folds=np.arange(300) % 10, n_people=300)
    assert np.corrcoef(x @ fit.coef, y)[0, 1] > 0.7 > 0.15 > np.corrcoef(fit.held_out, y)[0, 1]


def test_stopping_early_leaves_the_predictions_of_exact_fits():
    random = np.random.default_rng(0)
    x = (random.normal(size=(400, 150)) / np.arange(1, 151) ** 0.7).astype(np.float32)
    y, folds = x @ random.normal(size=150) + random.normal(size=400), np.arange(400) % 5
    path = np.array([cross_val_predict(Ridge(p), x, y, cv=PredefinedSplit(folds)) for p in PENALTIES])
    exact = plausibility(np.mean((path - y) ** 2, axis=1) ** 0.5, 400) @ path
    np.testing.assert_allclose(fit_ridge(x, y, folds=folds, n_people=400).held_out, exact, atol=5e-3)
