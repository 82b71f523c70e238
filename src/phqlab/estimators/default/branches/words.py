"""The branch on a bag of words."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from phqlab.core.arrays import IntArray
from phqlab.core.observation import Observation
from phqlab.estimators.contract import State
from phqlab.estimators.default.branch import Branch, Features
from phqlab.estimators.ridge import Matrix
from phqlab.extraction.extractors.contract import TextExtractor
from phqlab.extraction.extractors.terms import Terms
from phqlab.language.hashing import unit_rows
from phqlab.language.words import MIN_PEOPLE_PER_TERM

_MAX_TERMS = 30_000


class WordsBranch(Branch):
    """TF-IDF of the words and pairs of words that several training people used."""

    name, title, needs, order = "words", "Which words are used", "text", 30

    @classmethod
    def text_extractors(cls, text_encoder: str) -> tuple[TextExtractor, ...]:
        """The extractors that it needs of the words."""
        return (Terms(),)

    @classmethod
    def features(cls, observation: Observation) -> Features | None:
        """The hashes and counts of all the answers' terms."""
        answers = observation.each(Terms.name)
        return _joined(answers) if answers else None

    @classmethod
    def fit_columns(cls, rows: Sequence[Features], person: IntArray) -> State:
        """The vocabulary, with the IDF over people as its gain."""
        uses = np.concatenate(
            [row["hashes"].astype(np.int64) << 32 | who for row, who in zip(rows, person, strict=True)]
        )
        uses.sort()
        hashes, n_people = np.unique(uses[np.diff(uses, prepend=-1) > 0] >> 32, return_counts=True)
        commonest = np.sort(np.argsort(-n_people, kind="stable")[:_MAX_TERMS])
        kept = commonest[n_people[commonest] >= MIN_PEOPLE_PER_TERM]
        idf = 1 + np.log((person.max() + 2) / (n_people[kept] + 1))
        return {"hashes": hashes[kept].astype(np.int32), "gain": idf.astype(np.float32)}

    @classmethod
    def matrix(cls, rows: Sequence[Features], columns: State) -> Matrix:
        """Sparse rows of length 1, with logarithmic counts."""
        terms, idf = _joined(rows), columns["gain"]
        row = np.repeat(np.arange(len(rows), dtype=np.int32), [len(each["hashes"]) for each in rows])
        column = np.searchsorted(columns["hashes"], terms["hashes"]).clip(max=len(idf) - 1).astype(np.int32)
        known = columns["hashes"][column] == terms["hashes"]
        counts = terms["counts"][known].astype(np.float32)
        x = csr_array((counts, (row[known], column[known])), (len(rows), len(idf)))
        x.data = (1 + np.log(x.data)) * idf[x.indices]
        return unit_rows(x)


def _joined(parts: Sequence[Features]) -> Features:
    return {name: np.concatenate([part[name] for part in parts]) for name in ("hashes", "counts")}
