"""Adding up what a visit's statements say."""

from collections.abc import Iterable

import numpy as np

from phqlab.core.arrays import FloatArray
from phqlab.core.statement import TOPICS, Frame, Statement


def tally(statements: Iterable[Statement], unprompted: float = 1.0) -> tuple[FloatArray, float]:
    """How far the speaker has each of `TOPICS` now, and all of them as one.

    A value is about -1 for denied and 1 for reported, and repeating makes it surer. A report goes by its
    degree. What does not answer a question about symptoms has the weight `unprompted`.

    >>> low, rested = Statement("", strengths={"mood": 1}, degree=1.4), Statement("", strengths={"sleep": -1})
    >>> topics, balance = tally([low, rested])
    >>> topics[1:3].tolist(), round(balance, 2)
    ([0.7, -0.5], 0.13)
    """
    net, amount = np.zeros((2, len(TOPICS)))
    for each in statements:
        weight = (each.frame == Frame.OWN) * (1.0 if each.prompted else unprompted)
        for topic, strength in each.strengths.items():
            net[TOPICS.index(topic)] += weight * strength * (each.degree if strength > 0 else 1)
            amount[TOPICS.index(topic)] += weight * abs(strength)
    return net / (amount + 1), float(net.sum() / (amount.sum() + 1))
