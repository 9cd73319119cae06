"""Free text as numbers."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from .categories import as_text

_FIRST_IDEOGRAPH = "\u2e80"  # from here on, one character can be a word


class Words:
    """TF-IDF of one column's words and their parts, which survive typos and need no spaces."""

    def learn(self, column: pd.Series) -> sparse.csr_array:
        self.vectorizer = TfidfVectorizer(analyzer=_terms, sublinear_tf=True, dtype=np.float32)
        return sparse.csr_array(self.vectorizer.fit_transform(as_text(column)))

    def __call__(self, column: pd.Series) -> sparse.csr_array:
        return sparse.csr_array(self.vectorizer.transform(as_text(column)))


def _terms(text: str) -> list[str]:
    return [term for word in text.casefold().split() or [""] for term in _parts(word)]


@lru_cache(2**16)
def _parts(word: str) -> list[str]:
    padded = f" {word} "
    sizes = (1, 2) if max(padded) >= _FIRST_IDEOGRAPH else (3, 4)
    return [padded, *(padded[i : i + n] for n in sizes for i in range(len(padded) - n + 1))]
