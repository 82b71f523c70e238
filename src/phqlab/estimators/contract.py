"""What every model's estimator promises."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike

from phqlab.core.arrays import FloatArray
from phqlab.core.errors import InputError
from phqlab.core.observation import Observation
from phqlab.core.scale import Scale, get_scale
from phqlab.estimators.scikit_protocol import ScikitRegressor
from phqlab.extraction.extractors.contract import AudioExtractor, TextExtractor

Observations = Sequence[Observation]
State = dict[str, Any]  # nested dicts whose leaves are NumPy arrays or whatever JSON can hold

MIN_PEOPLE = 4
TASKS = ("score", "bands", "binary")


@dataclass(frozen=True, slots=True)
class Evidence:
    """A symptom's rating and the passage behind it, if it came up. Its `position` holds none of the words."""

    symptom: str
    rating: float = np.nan
    position: str | None = None
    passage: str = field(default="", repr=False)


@dataclass_transform(eq_default=False, kw_only_default=True)
@dataclass(eq=False, repr=False, kw_only=True)
class Estimator(ScikitRegressor, ABC):
    """A scikit-learn regressor from observations to scores on a scale.

    A subclass declares its parameters as a dataclass does, without the decorator, and JSON must be able to
    hold them. It implements `describe`, `_fit`, `_predict`, `_export` and `_restore`. docs/extending.md has
    a whole example.

    Parameters
    ----------
    scale : str
        The name of the labels' scale.
    cutoff : float, optional
        The lowest positive score, in place of the scale's own.
    task : {"score", "bands", "binary"}
        What it learns. It predicts scores in every case.
    random_state : int
        The seed of its inner folds and of any training.

    Attributes
    ----------
    held_out_ : dict of str to ndarray
        Set by `_fit`: a prediction of each training visit that was made without that person, or NaN. The
        calibration is fitted on them. The key is ``"all"``, or there is one for each set of branches that a
        visit can have, with their names joined by ``+``.
    weights_ : ndarray
        For an estimator with branches, the weight of each in their mean.
    """

    scale: str = "phq9"
    cutoff: float | None = None
    task: str = "score"
    random_state: int = 0

    if TYPE_CHECKING:
        held_out_: dict[str, FloatArray] = field(init=False)
        weights_: FloatArray = field(init=False)
    is_quick: ClassVar[bool] = False  # worth fitting many times over, for a learning curve
    learns_from_unlabelled: ClassVar[bool] = False
    works_without_labels: ClassVar[bool] = False
    can_be_saved: ClassVar[bool] = True
    reads_words: ClassVar[bool] = True
    reads_statements: ClassVar[bool] = False  # its extractors get each answer's `reading`

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        dataclass(eq=False, repr=False, kw_only=True)(cls)

    def audio_extractors(self, speech_encoder: str) -> tuple[AudioExtractor, ...]:
        """The extractors to run on the participant's speech, given the run's speech encoder."""
        return ()

    def text_extractors(self, text_encoder: str) -> tuple[TextExtractor, ...]:
        """The extractors to run on their words, besides `Meaning`, which every observation has."""
        return ()

    def check_parameters(self) -> None:
        """Refuse a value that cannot work. It reads no data, so it can run before any features are made."""
        if self.task not in TASKS:
            raise InputError(f"Unknown task '{self.task}'. Use one of {', '.join(TASKS)}.")
        if self.task == "bands" and not (scale := self.label_scale).bands:
            raise InputError(f"The {scale.title} scale has no severity bands. Use --task score or binary.")

    def fit(self, X: Observations, y: ArrayLike, unlabelled: Observations = ()) -> Self:
        """Learn from visits and their scores, and from `unlabelled` visits if `learns_from_unlabelled`."""
        self.check_training(X, labels := np.asarray(y, dtype=float))
        self._fit(list(X), labels, list(unlabelled))
        self.trained_on_ = {(observation.speaker, observation.visit) for observation in X}
        return self

    def check_training(self, X: Observations, labels: FloatArray) -> None:
        """Refuse parameters, visits or labels that cannot be learned from."""
        self.check_parameters()
        if len(labels) != len(X) or not self.label_scale.in_range(labels).all():
            raise InputError(f"Each visit needs one label within the {self.label_scale.title} scale.")
        if (n_people := len({observation.speaker for observation in X})) < MIN_PEOPLE:
            raise InputError(f"Training needs at least {MIN_PEOPLE} people, but has {n_people}.")

    def predict(self, X: Observations) -> FloatArray:
        """Scores within the scale, and NaN for a visit without this model's kind of input.

        New visits of the people trained on are refused: they would come from a split that leaks.
        """
        if not hasattr(self, "trained_on_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call `fit` first.")
        known = {speaker for speaker, _ in self.trained_on_}
        crossing = {
            o.speaker for o in X if o.speaker in known and (o.speaker, o.visit) not in self.trained_on_
        }
        if crossing:
            raise InputError(
                f"{len(crossing)} people, such as '{min(crossing)}', are on both sides of this split. "
                "Split with cv=phqlab.PersonFolds()."
            )
        return self._predict(list(X)).clip(self.label_scale.min_score, self.label_scale.max_score)

    def branches(self, X: Observations) -> dict[str, FloatArray]:
        """Each branch's own prediction, for a model that has branches."""
        return {}

    def branch_title(self, name: str) -> str:
        """What the explanation of a score calls this branch."""
        return name

    def evidence(self, X: Observations) -> list[list[Evidence]]:
        """For each visit, every symptom that this model rates."""
        return [[] for _ in X]

    def without_labels(self) -> Self:
        """Become ready to predict with nothing learned, if `works_without_labels`."""
        raise InputError("This model has to be trained first. Give the folder that `phqlab train` writes.")

    def available_branches(self, X: Observations) -> list[str]:
        """For each visit, the key of `held_out_` whose predictions were made from the same kinds of input."""
        return [next(iter(self.held_out_))] * len(X)

    def predict_by_branches(self, X: Observations) -> dict[str, FloatArray]:
        """For each key of `held_out_`, the estimates from just that input; NaN for a visit without it.

        An estimator with branches is their mean under its `weights_`, and a key joins their names with "+".
        """
        if not (branches := self.branches(X)):
            return dict.fromkeys(self.held_out_, self.predict(X))
        weights = dict(zip(branches, self.weights_, strict=True))
        parts = {key: key.split("+") for key in self.held_out_}
        return {
            key: np.average([branches[name] for name in names], 0, [weights[name] for name in names])
            for key, names in parts.items()
        }

    def identifying_params(self) -> dict[str, object]:
        """The parameters that decide its estimates, for the id of a model that has seen no labels."""
        return self.get_params(deep=False)

    def on(self, device: str) -> Self:
        """Run on this device, if it is an estimator that has a choice."""
        return self.set_params(device=device) if "device" in self.get_params(deep=False) else self

    def restore(self, state: State) -> Self:
        """Become the fitted estimator that gave `state`. It no longer knows whom it was trained on."""
        self.trained_on_ = set()
        self.held_out_ = dict.fromkeys(state["patterns"], np.zeros(0))
        self._restore(state["learned"])
        return self

    def export(self) -> State:
        """All that `restore` needs."""
        return {"patterns": list(self.held_out_), "learned": self._export()}

    @property
    def learns_prompts_apart(self) -> bool:
        """Whether a model also fits a copy of it to each prompt that many people answered."""
        return False

    @property
    def reads_supplied(self) -> bool:
        """Whether it learns from the user's features and covariates."""
        return False

    @property
    def spreads_estimates(self) -> bool:
        """Whether its own predictions are the estimates, as they are meant to vary as much as the labels."""
        return False

    @property
    def label_scale(self) -> Scale:
        """The scale that `scale` and `cutoff` name."""
        return get_scale(self.scale, self.cutoff)

    def classes(self, y: FloatArray) -> FloatArray:
        """Each label's class under `task`. For ``score``, the label itself."""
        if self.task == "score":
            return y
        scale = self.label_scale
        return (scale.is_positive(y) if self.task == "binary" else scale.band_index(y)).astype(float)

    @abstractmethod
    def describe(self) -> str:
        """A few sentences for the fitted model's card, which name any stand-in for a paper's weights."""

    @abstractmethod
    def _fit(self, X: Observations, y: FloatArray, unlabelled: Observations) -> None: ...

    @abstractmethod
    def _predict(self, X: Observations) -> FloatArray: ...

    @abstractmethod
    def _export(self) -> State:
        """All that was learned, and nothing of one person: no individual's vector, no word that few used."""

    @abstractmethod
    def _restore(self, state: State) -> None: ...
