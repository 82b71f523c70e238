"""The text features of observations, made just as a model needs them."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from phqlab.core.observation import Observation
from phqlab.estimators.inputs import Inputs
from phqlab.extraction.executors import Resources
from phqlab.extraction.extractors.meaning import Meaning
from phqlab.extraction.extractors.statements import with_statements
from phqlab.extraction.pipeline import with_text_features

if TYPE_CHECKING:  # it imports scikit-learn, which `transcribe` and `features` can do without
    from phqlab.estimators.contract import Estimator


def read_words(
    X: Sequence[Observation],
    estimator: "Estimator",
    inputs: Inputs,
    resources: Resources,
    prompts: Collection[str] = (),
    question: str = "",
) -> list[Observation]:
    """`prompts` are those that the model learns apart, and `question` is what it tells people to answer."""
    encoder = inputs.text_encoder
    if inputs.reads_statements and estimator.reads_statements:
        X = with_statements(X, encoder, resources, prompts, question, joins_rows=inputs.joins_rows)
    meaning = Meaning(encoder, inputs.exact)
    return with_text_features(X, (meaning, *estimator.text_extractors(encoder)), resources)
