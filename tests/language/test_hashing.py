import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import HashingVectorizer

from phqlab.extraction.extractors.terms import Terms
from phqlab.language.hashing import term_presence
from phqlab.language.words import WORD

TEXTS = st.lists(st.text("ab É'睡不着İ😀 ", max_size=40), min_size=1, max_size=5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@given(texts=TEXTS)
def test_presence_is_scikit_learns_to_the_last_bit(texts, dtype):
    peer = HashingVectorizer(analyzer=str.split, n_features=7, binary=True, dtype=dtype).transform(texts)
    own = term_presence(map(str.split, texts), 7, dtype)
    assert own.dtype == dtype and (own.toarray() == peer.toarray()).all()


@given(TEXTS)
def test_terms_have_the_hashes_that_released_models_hold(texts):
    peer = HashingVectorizer(
        token_pattern=WORD.pattern, ngram_range=(1, 2), n_features=2**30, alternate_sign=False, norm=None
    )
    for own, row in zip(Terms().extract(texts, "cpu"), peer.transform(texts), strict=True):
        assert (own["hashes"].tolist(), own["counts"].tolist()) == (row.indices.tolist(), row.data.tolist())
