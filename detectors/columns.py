"""What a source of evidence returns, and the arithmetic that several share."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

# A value for each word, or one for them all. NaN, None or a column left out means missing.
Columns: TypeAlias = Mapping[str, ArrayLike | list[float | None]]

EPSILON = 1e-4


def floats(values: Iterable[float | None]) -> np.ndarray:
    return np.array(list(values), dtype=float)


def logit(probabilities: ArrayLike) -> np.ndarray:
    clipped = np.clip(probabilities, EPSILON, 1 - EPSILON)
    return np.asarray(np.log(clipped / (1 - clipped)))


def known_mean(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def by_column(rows: Iterable[Mapping[str, float]]) -> dict[str, np.ndarray]:
    """Turn a row for each word into columns."""
    rows = list(rows)
    return {name: floats(row.get(name) for row in rows) for name in set().union(*rows)}
