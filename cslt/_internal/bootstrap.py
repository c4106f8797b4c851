"""Confidence intervals, by the bootstrap."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


def bootstrap(figure: Callable[[np.ndarray], float], units: int, resamples: int = 1000) -> Estimate:
    """`figure` is given the numbers of the units drawn, such as sentences or speakers. It may be NaN for some draws."""
    random = np.random.default_rng(0)
    value = float(figure(np.arange(units)))
    values = (figure(random.integers(units, size=units)) for _ in range(resamples))
    return Estimate(value, *np.percentile([v for v in values if not np.isnan(v)] or [value], [2.5, 97.5]).tolist())
