"""Synthetic predictions with known properties, for the evaluation's benchmarks and tests."""

import numpy as np
import pandas as pd

from phqlab.core.scale import get_scale
from phqlab.evaluation.sample import Sample


def simulate(people, *, max_visits=1, seed=0, error=4.0, error_seed=0):
    """PHQ-9 predictions for people with 1 to `max_visits` visits, whose scores and errors both persist.

    The attributes are unrelated to everything else, so every subgroup test has a true null. Another
    `error_seed` gives the same people with a second model, as good as the first.
    """
    rng = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), rng.integers(1, max_visits + 1, people))
    visit = np.arange(len(person)) - np.searchsorted(person, person) + 1

    def persistent(share, rng):
        lasting, passing = rng.normal(size=people)[person], rng.normal(size=len(person))
        return share**0.5 * lasting + (1 - share) ** 0.5 * passing

    def attribute(*levels, p=None):
        return rng.choice(levels, people, p=p)[person]

    truth = np.clip(np.exp(2.35 + 0.48 * persistent(0.7, rng)) - 4, 0, 27).round()
    errors = error * persistent(0.6, np.random.default_rng([seed, 1, error_seed]))
    predicted = 7.7 + 0.6 * (truth - 7.7 + errors)
    return pd.DataFrame(
        {
            "speaker": [f"p{number:06d}" for number in person],
            "visit": visit,
            "truth": truth,
            "predicted": predicted,
            "probability": 1 / (1 + np.exp(-0.5 * (predicted - 9.9))),
            "low": predicted - 5.2,
            "high": predicted + 5.6,
            "status": "ok",
            "scale": "phq9",
            "gender": attribute("female", "male"),
            "age": rng.integers(18, 80, people)[person],
            "site": attribute("east", "north", "south", "west", p=(0.4, 0.25, 0.2, 0.15)),
        }
    )


def as_sample(table, scale="phq9"):
    """The arrays of a table that is known to be clean."""
    scale = get_scale(scale)
    truth, predicted = (np.array(table[name], dtype=float) for name in ("truth", "predicted"))
    extras = {
        name: np.array(table[name], dtype=float) for name in ("probability", "low", "high") if name in table
    }
    return Sample(scale, scale.cutoff, pd.factorize(table["speaker"])[0], truth, predicted, extras)
