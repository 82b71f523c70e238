"""The arrays that metrics are computed from."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from phqlab.core.arrays import BoolArray, FloatArray, IntArray
from phqlab.core.scale import Scale

Groups = dict[str, BoolArray]
"""Each level of an attribute -> which visits have it."""


def count_people(person: IntArray) -> int:
    """How many people these visits belong to. People are numbered from 0."""
    return int(np.count_nonzero(np.bincount(person)))


@dataclass(frozen=True, eq=False)
class Sample:
    """Labelled visits. `person` numbers the people from 0, and `predicted` is NaN for a declined visit.

    `threshold` is the prediction from which a visit is called positive, or None if there is none.
    `extras` may hold `probability`, `low`, `high`, `would_decline` (0 or 1) and `verdict` (-1 unlikely,
    0 cannot tell, 1 likely).
    """

    scale: Scale
    threshold: float | None
    person: IntArray
    truth: FloatArray
    predicted: FloatArray
    extras: dict[str, FloatArray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.truth)

    def where(self, keep: BoolArray | IntArray) -> "Sample":
        """Some of the visits. People keep their numbers, so that resamples stay paired with the whole."""
        keep = np.flatnonzero(keep) if keep.dtype == bool else keep  # several times as fast as a mask
        extras = {name: values[keep] for name, values in self.extras.items()}
        return Sample(
            self.scale, self.threshold, self.person[keep], self.truth[keep], self.predicted[keep], extras
        )

    def predicting(self, predicted: FloatArray) -> "Sample":
        """The same visits with another model's predictions."""
        return replace(self, predicted=np.asarray(predicted, dtype=float), extras={})

    @cached_property
    def scored(self) -> "Sample":
        """The visits that have a prediction."""
        declined = np.isnan(self.predicted)
        return self.where(~declined) if declined.any() else replace(self)

    @cached_property
    def n_people(self) -> int:
        """How many people the visits belong to."""
        return count_people(self.person)

    @cached_property
    def positive(self) -> BoolArray:
        """Which true scores reach the cut-off."""
        return self.scale.is_positive(self.truth)

    @cached_property
    def called_positive(self) -> BoolArray:
        """Which predictions reach the threshold."""
        return self.predicted >= (np.inf if self.threshold is None else self.threshold)

    def effective_people(self, weights: BoolArray | FloatArray | None = None) -> float:
        """Kish's effective number of people, which is lower where a few of them carry most of the weight."""
        each = np.bincount(self.person, weights).astype(float)
        return float(each.sum() ** 2 / (each**2).sum()) if each.any() else 0.0
