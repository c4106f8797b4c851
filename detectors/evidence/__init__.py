"""Sources of evidence. Each is a module whose `measure(segment)` gives named columns, a row to a word."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import NamedTuple

import numpy as np

from cslt import Segment


class Source(NamedTuple):
    text_is_enough: bool = False  # the others can be missing, so training sometimes withholds them


SOURCES = {
    "confidence": Source(),
    "tokens": Source(),
    "rivals": Source(),
    "timing": Source(),
    "frequency": Source(text_is_enough=True),
    "language_model": Source(text_is_enough=True),
}


def measure(source: str, segment: Segment) -> dict[str, np.ndarray]:
    """A source's columns, as "source.column". Its module, and what that needs, is imported only if it is used."""
    columns = import_module(f"{__name__}.{source}").measure(segment)
    return {
        f"{source}.{name}": np.broadcast_to(np.asarray(values, np.float32), len(segment.words))
        for name, values in columns.items()
    }


def source_of(column: str) -> str:
    return column.partition(".")[0]


def as_features(measured: Mapping[str, np.ndarray], columns: Sequence[str], words: int) -> np.ndarray:
    """Words by columns, with NaN for whatever is missing."""
    missing = np.full(words, np.nan, np.float32)
    return np.column_stack([measured.get(column, missing) for column in columns])
