"""Blend titles or captions into the vectors of the items that they describe. It needs no model."""

import re
import unicodedata

import numpy as np

from exempla._base.arrays import Floats, Ints

USUAL_WEIGHT = 0.4
_WIDTH, _NOISE = 24, 0.05
# Chinese and Japanese have no spaces, so there each character counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_FILLERS = {"a", "an", "and", "are", "at", "by", "for", "in", "is", "of", "on", "the", "to", "with"}


def with_texts(vectors: Floats, texts: list[str], weight: float) -> Floats:
    """(n, n_features + 24). The texts have the share `weight` of a typical squared distance."""
    spread = np.sqrt(vectors.var(axis=0, dtype=float).sum()) or 1
    parts = np.sqrt(1 - weight) * vectors, np.sqrt(weight) * spread * text_vectors(texts)
    return np.concatenate(parts, axis=1, dtype=np.float32)


def text_numbers(texts: list[str]) -> Ints:
    """(n,): equal for equal texts."""
    numbers = {text: number for number, text in enumerate(texts)}
    return np.array([numbers[text] for text in texts], np.int32)


def parted(labels: Ints, numbers: Ints) -> Ints:
    """(n,) labels below n, which two items share only if they share both of these."""
    codes = labels.astype(np.int64) << 32 | numbers
    return np.asarray(np.unique(codes, return_inverse=True)[1], np.int32)


def text_vectors(texts: list[str]) -> Floats:
    """(n, 24) unit vectors: the texts' TF-IDF on its main axes, as in latent semantic analysis."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    # A text that the axes miss would lie at the origin, and so near to all. This sets it apart.
    numbers = np.where(list(map(bool, texts)), text_numbers(texts), np.arange(len(texts)))
    noise = np.random.default_rng(0).standard_normal((len(texts), _WIDTH), np.float32)
    vectors = _NOISE * normalize(noise)[numbers]
    if any(words := list(map(_words_in, texts))):
        tf_idf = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(words)
        axes, lengths, _ = randomized_svd(tf_idf, min(_WIDTH, *tf_idf.shape), random_state=0)
        vectors[:, : len(lengths)] += axes * lengths
    return np.asarray(normalize(vectors))


def _words_in(text: str) -> list[str]:
    """
    >>> _words_in("The RED_bus, 2 赤い車")
    ['red', 'bus', '2', '赤', 'い', '車']
    """
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    return [word for word in words if word not in _FILLERS]
