"""Terms as columns of a sparse matrix, by the hashing trick.

Saved models depend on the columns, which are those of scikit-learn's `HashingVectorizer`. That class is not
used, since importing it takes longer than scoring an answer.
"""

from collections.abc import Iterable

import mmh3
import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array


def term_counts(texts: Iterable[Iterable[str]], n_columns: int, dtype: DTypeLike = np.float64) -> csr_array:
    """A row for each text's terms, with how many of them fall into each column."""
    columns: list[int] = []
    starts = [0]
    for terms in texts:
        columns += [abs(mmh3.hash(term.encode())) % n_columns for term in terms]
        starts.append(len(columns))
    parts = np.ones(len(columns), dtype), np.array(columns, np.int32), np.array(starts, np.int32)
    counts = csr_array(parts, (len(starts) - 1, n_columns))
    counts.sum_duplicates()
    return counts


def term_presence(texts: Iterable[Iterable[str]], n_columns: int, dtype: DTypeLike = np.float64) -> csr_array:
    """A row of length 1 for each text's terms, in which it does not matter how often a term occurs."""
    rows = term_counts(texts, n_columns, dtype)
    rows.data[:] = 1
    return unit_rows(rows)


def unit_rows(rows: csr_array) -> csr_array:
    """Scale each row to length 1, in place. An empty row stays so."""
    row = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    rows.data /= np.sqrt(np.bincount(row, rows.data**2))[row]
    return rows
