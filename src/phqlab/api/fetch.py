"""`phqlab fetch`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from phqlab.core.extras import require_extra
from phqlab.interface.signatures import Option, documented


@documented
def fetch(
    names: Annotated[
        Sequence[str] | None,
        Option("Hub names. By default, the default model's three encoders.", argument=True, repeatable=True),
    ] = None,
) -> dict[str, Path]:
    """Download pretrained weights now, so that later work needs no network.

    Returns
    -------
    dict
        Each model's folder, by its name.

    Examples
    --------
    >>> fetch()  # doctest: +SKIP
    """
    require_extra("score", "phqlab's fetch")
    from phqlab.extraction.extractors.meaning import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
    from phqlab.extraction.recording import DEFAULT_SPEECH_ENCODER
    from phqlab.io.weights.encoders import find_weights

    wanted = names or (DEFAULT_SPEECH_ENCODER, ENGLISH_ENCODER, MULTILINGUAL_ENCODER)
    return {name: find_weights(name).folder for name in wanted}
