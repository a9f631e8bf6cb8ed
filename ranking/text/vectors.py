"""Word vectors: of meaning for English, of spelling for every other language."""

import zlib
from functools import cache
from itertools import chain, pairwise

import numpy as np
from safetensors.numpy import load_file
from scipy.sparse import csr_array
from tokenizers import CompiledTokenizer, Tokenizer, set_max_threads

from ..arrays import Floats
from .grammar import package_file
from .words import UNSPACED

DIMENSIONS = 256
_SPELLING_BUCKETS = 4096


@cache
def _wordllama() -> tuple[CompiledTokenizer, Floats]:
    tokenizer = Tokenizer.from_file(
        str(package_file("wordllama", "tokenizers/l2_supercat_tokenizer_config.json"))
    )
    (table,) = load_file(package_file("wordllama", "weights/l2_supercat_256.safetensors")).values()
    set_max_threads(1)
    return tokenizer.compile(), table.astype(np.float32)


def _sums(parts: list[list[int]], table: Floats) -> Floats:
    columns = np.fromiter(chain.from_iterable(parts), np.int32)
    picks = (np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, parts)]))
    return np.asarray(csr_array(picks, shape=(len(parts), len(table))) @ table)


def meaning_vectors(words: list[str]) -> Floats:
    """WordLlama's static vectors. Their length grows with a word's weight, so phrases are plain sums."""
    tokenizer, table = _wordllama()
    return _sums([word.ids for word in tokenizer.encode_batch(words, add_special_tokens=False)], table)


@cache
def _random_signs() -> Floats:
    # The legacy generator's stream is frozen, and stored models depend on these numbers.
    bits = np.random.RandomState(0).randint(0, 2, (_SPELLING_BUCKETS, DIMENSIONS), np.int8)
    return (2 * bits - 1).astype(np.float32)


def _letter_groups(word: str) -> list[str]:
    if UNSPACED.match(word):
        return [*word, *map("".join, pairwise(word))]
    marked = f"<{word}>"
    return [marked[start : start + 3] for start in range(len(word))]


def spelling_vectors(words: list[str]) -> Floats:
    """Close for words that share groups of letters, such as a name and its inflections."""
    buckets = [
        [zlib.crc32(group.encode()) % _SPELLING_BUCKETS for group in _letter_groups(word)] for word in words
    ]
    return _sums(buckets, _random_signs())
