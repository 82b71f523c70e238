"""Rating one answer: the symptom evidence finds each symptom's passage, and a language model rates it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from phqlab.core.arrays import Arrays
from phqlab.extraction.extractors.contract import BATCH_CHARACTERS, Extractor
from phqlab.io.digest import text_digest
from phqlab.io.weights.encoders import find_weights
from phqlab.papers.stanojevic.passages import AxisPassages, StatementPassages
from phqlab.papers.stanojevic.remote import RemoteModel

MAX_RATING = 3
# The PHQ-9's items in its order, under the names of their columns.
QUESTIONS = {
    "interest": "lose interest or pleasure in things",
    "mood": "feel down, depressed or hopeless",
    "sleep": "have trouble with sleep",
    "energy": "feel tired or low in energy",
    "appetite": "have a poor appetite or overeat",
    "self-worth": "feel bad about themselves",
    "concentration": "have trouble concentrating",
    "agitation": "feel restless, anxious or slowed down",
    "thoughts of death": "think about death or self-harm",
}
_PROMPT = '"{passage}"\nDoes the speaker {question}? Answer yes or no.'
_OPTIONS = {"no": 0, "yes": MAX_RATING}
_MAX_PASSAGE_CHARACTERS = 600
_REMOTE_BATCH_CHARACTERS = 5_000  # so that little is asked again after a server has failed


@dataclass(frozen=True, slots=True)
class Ratings(Extractor[str]):
    """For each symptom: `ratings` (NaN if it did not come up), and its passage's `spans` and `relevance`.

    An answer that the language model cannot read has no arrays but `readable`.
    """

    name: ClassVar[str] = "ratings"
    language_model: str | RemoteModel
    passages: StatementPassages | AxisPassages

    @property
    def batch_characters(self) -> int:
        """How much text is rated before the results are cached."""
        remote = isinstance(self.language_model, RemoteModel)
        return _REMOTE_BATCH_CHARACTERS if remote else BATCH_CHARACTERS

    @property
    def key(self) -> tuple[object, ...]:
        """What decides the result besides the input."""
        asked = text_digest(QUESTIONS, _PROMPT, _OPTIONS)
        if isinstance(model := self.language_model, RemoteModel):
            return asked, model.url, model.fingerprint, *self.passages.key
        return asked, find_weights(model).fingerprint, *self.passages.key

    def extract(self, inputs: Sequence[str], device: str) -> list[Arrays]:
        """Each text's ratings."""
        from phqlab.papers.stanojevic.language_model import load_language_model  # imports transformers

        named = self.language_model
        model = named if isinstance(named, RemoteModel) else load_language_model(named, device)
        readable = inputs if isinstance(model, RemoteModel) else list(filter(model.can_read, inputs))
        passages = self.passages.find(readable, device) if readable else []
        found = {
            text: {**arrays, "ratings": np.full(len(QUESTIONS), np.nan)}
            for text, arrays in zip(readable, passages, strict=True)
        }
        asked = [(text, k) for text in found for k in np.flatnonzero(found[text]["relevance"])]
        questions = list(QUESTIONS.values())
        pairs = [
            (text[slice(*found[text]["spans"][k])][:_MAX_PASSAGE_CHARACTERS], questions[k])
            for text, k in asked
        ]
        if isinstance(model, RemoteModel):
            ratings = np.array(model.rate(pairs))
        else:
            prompts = [_PROMPT.format(passage=passage, question=question) for passage, question in pairs]
            ratings = model.choose(prompts, list(_OPTIONS)) @ list(_OPTIONS.values())
        for (text, k), rating in zip(asked, ratings, strict=True):
            found[text]["ratings"][k] = rating
        return [{"readable": np.array(text in found), **found.get(text, {})} for text in inputs]
