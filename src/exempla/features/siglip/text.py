"""Words as a vector in SigLIP 2's space."""

import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from exempla._base.arrays import Floats
from exempla._base.threads import thread_count
from exempla.features.runtime import built_session, loading
from exempla.features.siglip.model import TEXT_GRAPH, TOKEN_TABLE, TOKENIZER, path_of

_TOKENS = 64  # The model was trained on lower case, padded to this length.
_MOST_THREADS = 4


@lru_cache(maxsize=64)
def text_vector(text: str) -> Floats:
    """(768,), of unit length. The model must be installed. What is past 63 tokens is ignored."""
    # A command line can hold bytes that are no text.
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode()).lower()
    ids = _tokenizer(path_of(TOKENIZER)).encode(text).ids
    with loading(path := path_of(TOKEN_TABLE)):
        tokens = np.load(path, mmap_mode="r")[ids].astype(np.float32)
    session = built_session(path_of(TEXT_GRAPH), min(thread_count(), _MOST_THREADS))
    vector = session.run(None, {"tokens": tokens[None]})[0].ravel()
    return np.asarray(vector / np.linalg.norm(vector))


@cache
def _tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    with loading(path):
        tokenizer = Tokenizer.from_file(str(path))
    tokenizer.enable_truncation(_TOKENS)  # Its file has the padding.
    return tokenizer
