"""Finding the passage of an answer that bears most on each symptom.

Both ways give, for each text, a row of `spans` and a `relevance` for each of the PHQ-9's items. The relevance
is 0 for a symptom that did not come up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from phqlab.core.arrays import Arrays
from phqlab.core.corpus import Utterance
from phqlab.core.statement import CLEAR, SYMPTOMS, Frame
from phqlab.extraction.extractors.meaning import Meaning, load_symptoms, load_text_encoder, symptom_statements
from phqlab.extraction.extractors.statements import Statements, statements_from
from phqlab.io.digest import text_digest
from phqlab.language.dialogue import as_json
from phqlab.language.passages import passage_spans
from phqlab.language.symptoms.clauses import exchanges_of

_STAND_INS = {"mood": "wellbeing", "movement": "worry"}  # the rater's questions cover these as well
_LEAST_RELEVANCE = 1.0  # talk of other things reaches it for about one symptom in ten
_LEAST_SHARE = 0.5  # of the passage's highest relevance: all symptoms are somewhat alike


@dataclass(frozen=True, slots=True)
class StatementPassages:
    """By the symptom evidence: the sentence that is surest of it, as far as it is the speaker's own, now."""

    encoder: str

    @property
    def key(self) -> tuple[object, ...]:
        """What decides the result besides the input."""
        return text_digest(_STAND_INS), *Statements(self.encoder).key

    def find(self, texts: Sequence[str], device: str) -> list[Arrays]:
        """Each text's passages."""
        found = Statements(self.encoder).extract([as_json([Utterance(text)]) for text in texts], device)
        return list(map(_surest, texts, found))


def _surest(text: str, arrays: Arrays) -> Arrays:
    exchanges = exchanges_of([Utterance(text)])
    clauses = zip(
        (c for each in exchanges for c in each.reply), statements_from(exchanges, arrays), strict=True
    )
    spans, relevance, end = np.zeros((len(SYMPTOMS), 2), int), np.zeros(len(SYMPTOMS)), 0
    for (_, frame), run in groupby(clauses, key=lambda each: (each[0].sentence, each[1].frame)):
        statements = [statement for _, statement in run]
        start = text.index(statements[0].text, end)
        for each in statements:
            end = text.index(each.text, end) + len(each.text)
        sure = [(t, abs(s.strengths[t])) for s in statements for t in s.topics if frame == Frame.OWN]
        for item, symptom in enumerate(SYMPTOMS):
            worths = {symptom: 1, _STAND_INS.get(symptom): CLEAR}
            best = max((worths.get(topic, 0) * strength for topic, strength in sure), default=0)
            if best > relevance[item]:
                spans[item], relevance[item] = (start, end), best
    return {"spans": spans, "relevance": relevance}


@dataclass(frozen=True, slots=True)
class AxisPassages:
    """As raters of format 1 find them: by likeness to a few statements about each symptom."""

    encoder: str

    @property
    def key(self) -> tuple[object, ...]:
        """What decides the result besides the input."""
        settings = text_digest(_LEAST_RELEVANCE, _LEAST_SHARE, symptom_statements())
        return settings, *Meaning(self.encoder, exact=True).key

    def find(self, texts: Sequence[str], device: str) -> list[Arrays]:
        """Each text's passages."""
        symptoms = load_symptoms(Meaning(self.encoder, exact=True), device)
        encoder, found = load_text_encoder(self.encoder, device, exact=True), list[Arrays]()
        for text in texts:
            spans = np.array(passage_spans(text))
            encoded = encoder.encode([text[start:end] for start, end in spans])
            each = symptoms.relevance(np.stack([passage.layers[0, -1] for passage in encoded]))
            each[each < _LEAST_SHARE * each.max(axis=1, keepdims=True)] = 0
            best = each.max(axis=0)
            found.append(
                {"spans": spans[each.argmax(axis=0)], "relevance": best * (best >= _LEAST_RELEVANCE)}
            )
        return found
