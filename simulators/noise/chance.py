"""Random numbers that depend on a key alone, and the number of errors that a sentence gets."""

from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b
from itertools import accumulate
from math import exp, lgamma
from struct import Struct

WHOLE = 2**32
_unpack = Struct("<16I").unpack


def draws(key: bytes) -> Iterator[float]:
    """Uniform in [0, 1). Seeding Python's own generator would take longer than all the rest of a line."""
    while True:
        key = blake2b(key).digest()
        for number in _unpack(key):
            yield number / WHOLE


@lru_cache(maxsize=2000)
def error_counts(words: int, rate: float, evenness: float) -> tuple[float, ...]:
    """The beta-binomial's chances of at most 0, 1, 2... errors: some sentences are hard, and others stay clean."""
    if rate < 1 / WHOLE:
        return ()
    wrong, right = rate * evenness, (1 - rate) * evenness
    common = lgamma(words + 1) - lgamma(words + evenness) + lgamma(evenness) - lgamma(wrong) - lgamma(right)
    return tuple(
        accumulate(
            exp(common + lgamma(k + wrong) - lgamma(k + 1) + lgamma(words - k + right) - lgamma(words - k + 1))
            for k in range(words)
        )
    )
