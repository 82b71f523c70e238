"""`phqlab demo`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from phqlab.api.score import score
from phqlab.api.train import train
from phqlab.core.extras import require_extra
from phqlab.demo_data import CORPUS, RECORDING
from phqlab.interface import options
from phqlab.interface.signatures import Option, documented

if TYPE_CHECKING:
    import pandas as pd

    from phqlab.training.results import Training

_NOTE = (
    "Synthetic: model-written sentences, read by text-to-speech voices, with invented scores. "
    "The figures show how phqlab works and say nothing about real people."
)


@dataclass(frozen=True)
class Demo:
    """The result of `demo`: what `score` and `train` returned."""

    scores: "pd.DataFrame"
    training: "Training"


@documented
def demo(
    out: Annotated[options.File | None, Option("Folder for the results.", "DIR")] = "phqlab-demo",
    *,
    cache: options.Cache = None,
    device: options.Device = "auto",
    workers: options.Workers = 1,
    cluster: options.Cluster = None,
) -> Demo:
    """Score a synthetic recording, then train on a synthetic corpus and write its report.

    Returns
    -------
    Demo
        The starter's `scores` for the recording, and the `training`.

    Examples
    --------
    >>> demo().training.metrics  # doctest: +SKIP
    """
    require_extra("score", "phqlab's demo")
    resources: dict[str, Any] = {"cache": cache, "device": device, "workers": workers, "cluster": cluster}
    training = train(CORPUS, out, data_note=_NOTE, **resources)  # first, since it may refuse `out`
    return Demo(score(RECORDING, **resources), training)
