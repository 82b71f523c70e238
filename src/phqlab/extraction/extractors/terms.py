"""A bag of words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from phqlab.core.arrays import Arrays
from phqlab.extraction.extractors.contract import Extractor
from phqlab.language.hashing import term_counts
from phqlab.language.words import WORD


@dataclass(frozen=True, slots=True)
class Terms(Extractor[str]):
    """Counts of words and pairs of words, or of characters in Chinese, under their 30-bit hashes."""

    name: ClassVar[str] = "terms"

    def extract(self, inputs: Sequence[str], device: str) -> list[Arrays]:
        """Each text's `hashes` and their `counts`."""
        counts = term_counts(map(_terms, inputs), 2**30, np.int32)
        return [
            {"hashes": counts.indices[start:end].astype(np.int32), "counts": counts.data[start:end]}
            for start, end in pairwise(counts.indptr)
        ]


def _terms(text: str) -> list[str]:
    words = WORD.findall(text.lower())
    return [*words, *map(" ".join, pairwise(words))]
