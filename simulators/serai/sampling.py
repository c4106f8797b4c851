"""Draw alternatives, and rank what the draws were decoded as."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from simulators.serai.decoding import Decoded


def draw_in_turn(log_weights: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Indices along the last axis, without replacement, in the order drawn (the Gumbel trick)."""
    return np.argsort(-log_weights - random.gumbel(size=log_weights.shape), axis=-1)[..., :count]


def by_frequency(decoded: Iterable[Decoded]) -> list[str]:
    """Ties go to the cheaper path."""
    return [text for text, _ in Counter(text for _, text in sorted(decoded)).most_common()]
