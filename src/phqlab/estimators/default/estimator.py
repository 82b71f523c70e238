"""The default model: meaning, words, sound and voice, fused by a weighted mean."""

from dataclasses import asdict, replace
from itertools import combinations

import numpy as np
import pandas as pd

from phqlab.core.arrays import FloatArray
from phqlab.core.errors import InputError
from phqlab.core.parallel import one_blas_thread, parallel_map
from phqlab.estimators.contract import Estimator, Observations, State
from phqlab.estimators.default.branch import Branch
from phqlab.estimators.default.branches.meaning import MeaningBranch
from phqlab.estimators.default.discovery import built_in_branches, find_branch
from phqlab.estimators.default.format_1 import SymptomAxesBranch
from phqlab.estimators.fusion import OBJECTIVES, fit_weights
from phqlab.evaluation.splits import assign_folds
from phqlab.extraction.extractors.contract import AudioExtractor, TextExtractor

_INNER_FOLDS = 10
_DISTRUST = 3  # at twice the usual squared distance, the evidence counts eight times as much


class DefaultEstimator(Estimator):
    """Ridge branches, with their penalties and the fusion's weights fitted on inner folds of people.

    Parameters
    ----------
    use : str
        The branches to fit, with commas: ``meaning``, ``words``, ``evidence``, ``sound``, ``voice``,
        for long talk ``symptoms``, the user's ``features`` and ``covariates``, and any that a plug-in adds.
    objective : {"mae", "ccc"}
        ``ccc`` also spreads the predictions as widely as the labels.
    task : {"score", "bands", "binary"}
        For ``binary`` and ``bands`` it learns each class's mean score in place of the score.
    """

    use: str = ",".join(built_in_branches())
    objective: str = "mae"

    is_quick = True
    reads_statements = True

    @property
    def learns_prompts_apart(self) -> bool:
        """Not for concordance, since a mean of predictions varies less than they do."""
        return not self.spreads_estimates

    @property
    def reads_supplied(self) -> bool:
        """The features and the covariates are a branch each."""
        return True

    @property
    def spreads_estimates(self) -> bool:
        """Whether it is fitted for concordance."""
        return self.objective == "ccc"

    def check_parameters(self) -> None:
        """Refuse a value that cannot work."""
        super().check_parameters()
        if self.objective not in OBJECTIVES:
            raise InputError(f"Unknown objective '{self.objective}'. Use {' or '.join(OBJECTIVES)}.")
        self._wanted()

    def audio_extractors(self, speech_encoder: str) -> tuple[AudioExtractor, ...]:
        """The extractors that it needs of the speech."""
        return tuple(each for branch in self._in_use() for each in branch.audio_extractors(speech_encoder))

    def text_extractors(self, text_encoder: str) -> tuple[TextExtractor, ...]:
        """The extractors that it needs of the words."""
        return tuple(each for branch in self._in_use() for each in branch.text_extractors(text_encoder))

    def branches(self, X: Observations) -> dict[str, FloatArray]:
        """Each branch's own prediction."""
        low, high = self.label_scale.min_score, self.label_scale.max_score
        return {branch.name: branch.predict(X).clip(low, high) for branch in self.branches_}

    def branch_title(self, name: str) -> str:
        """What the explanation of a score calls this branch."""
        return find_branch(name).title

    def available_branches(self, X: Observations) -> list[str]:
        """For each visit, the names of the branches that have input, joined by ``+``."""
        return ["+".join(b.name for b in self.branches_ if b.features(each) is not None) for each in X]

    def branch_weights(self, X: Observations) -> FloatArray:
        """A row of weights for each visit: `weights_`, moved towards the evidence for unfamiliar wording.

        A regression on the embedding only guesses at words that are unlike its training answers, whereas
        the evidence means the same however a symptom is put. The text's branches keep their joint weight.
        """
        weights, named = np.tile(self.weights_, (len(X), 1)), {each.name: each for each in self.branches_}
        if isinstance(meaning := named.get(MeaningBranch.name), MeaningBranch) and "evidence" in named:
            weights[:, list(named).index("evidence")] *= meaning.strangeness(X).clip(1) ** _DISTRUST
            text = np.array([each.needs == "text" for each in self.branches_])
            weights[:, text] *= self.weights_[text].sum() / weights[:, text].sum(axis=1, keepdims=True)
        return weights

    def predict_by_branches(self, X: Observations) -> dict[str, FloatArray]:
        """For each key of `held_out_`, the estimates from just that input; NaN for a visit without it."""
        return self._by_input(np.column_stack(list(self.branches(X).values())), X)

    def describe(self) -> str:
        """The sentences for the model's card."""
        shares = ", ".join(f"{b.name} {w:.2f}" for b, w in zip(self.branches_, self.weights_, strict=True))
        return (
            f"A ridge regression for each branch, fused by a weighted mean that was fitted for "
            f"{self.objective.upper()} on inner folds of people. Weights: {shares}."
        )

    def _in_use(self) -> list[type[Branch]]:
        return list(map(type, self.branches_)) if hasattr(self, "branches_") else self._wanted()

    def _wanted(self) -> list[type[Branch]]:
        names = sorted({name.strip() for name in str(self.use).split(",")})
        return sorted(map(find_branch, names), key=lambda branch: branch.order)

    def _fit(self, X: Observations, y: FloatArray, unlabelled: Observations) -> None:
        scale, speakers = self.label_scale, [observation.speaker for observation in X]
        folds = assign_folds(y, speakers=speakers, n_folds=_INNER_FOLDS, seed=self.random_state, scale=scale)
        target = pd.Series(y).groupby(self.classes(y)).transform("mean").to_numpy()
        wanted = self._wanted()
        # A thread for each branch. Threads within a thin matrix product mostly wait for each other.
        with one_blas_thread():
            fits = [fit for fit in parallel_map(lambda kind: kind.fit(X, target, folds), wanted) if fit]
        if not fits:
            raise InputError(f"Too few people have the input that these branches need: {self.use}.")
        if self.objective == "ccc":
            fits = [_stretched(branch, held_out, target) for branch, held_out in fits]
        self.branches_: list[Branch] = [branch for branch, _ in fits]
        held_out = np.column_stack([column for _, column in fits]).clip(scale.min_score, scale.max_score)
        self.weights_ = fit_weights(held_out, target, objective=self.objective, n_people=len(set(speakers)))
        self.held_out_ = self._by_input(held_out, X)

    def _by_input(self, branches: FloatArray, X: Observations) -> dict[str, FloatArray]:
        weights, names = self.branch_weights(X), np.array([each.name for each in self.branches_])
        return {
            "+".join(names[chosen]): np.average(branches[:, chosen], 1, weights[:, chosen])
            for chosen in _possible_sets(self.branches_)
        }

    def _predict(self, X: Observations) -> FloatArray:
        branches = np.column_stack(list(self.branches(X).values()))
        weights = self.branch_weights(X) * ~np.isnan(branches)
        with np.errstate(invalid="ignore"):
            return np.nansum(branches * weights, axis=1) / weights.sum(axis=1)

    def _export(self) -> State:
        return {"branches": {b.name: asdict(b) for b in self.branches_}, "weights": self.weights_.tolist()}

    def _restore(self, state: State) -> None:
        self.branches_ = [
            (SymptomAxesBranch if SymptomAxesBranch.saved(name, branch) else find_branch(name))(**branch)
            for name, branch in state["branches"].items()
        ]
        self.weights_ = np.array(state["weights"])


def _possible_sets(branches: list[Branch]) -> list[list[int]]:
    """The indices of the branches that a visit has, for each mix of the kinds of input."""
    kinds = list(dict.fromkeys(branch.needs for branch in branches))
    mixes = (mix for size in range(len(kinds), 0, -1) for mix in combinations(kinds, size))
    return [[index for index, branch in enumerate(branches) if branch.needs in mix] for mix in mixes]


def _stretched(branch: Branch, held_out: FloatArray, y: FloatArray) -> tuple[Branch, FloatArray]:
    """Concordance is highest when predictions vary as much as the labels do."""
    mean, factor = float(y.mean()), float(y.std() / max(float(np.nanstd(held_out)), 1e-9))
    stretched = replace(
        branch, coef=branch.coef * factor, intercept=mean + (branch.intercept - mean) * factor
    )
    return stretched, mean + (held_out - mean) * factor
