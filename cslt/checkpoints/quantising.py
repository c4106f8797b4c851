"""Round weights to int8, so that every processor multiplies them exactly."""

import numpy as np
from ctranslate2.specs.model_spec import visit_spec

from cslt.checkpoints.layers import Spec

LARGEST = 127


def to_int8(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights times a scale for each row, and those scales.

    An x86 processor without VNNI adds each two neighbouring products in 16 bits, and clips the sum. So the sum of two
    neighbouring weights is kept in range too: rounding may take it to 128, and 128 * 255 still fits.
    """
    rows = weights.reshape(len(weights), -1)
    pairs = rows[:, :-1:2] + rows[:, 1::2]
    largest = np.maximum(np.abs(rows).max(axis=1), np.abs(pairs).max(axis=1, initial=0))
    scales = LARGEST / np.maximum(largest, 1e-20, dtype=np.float32)
    return np.rint(rows * scales[:, None]).astype(np.int8).reshape(weights.shape), scales


def quantise(spec: Spec) -> None:
    def replace(layer: Spec, path: str, value: object) -> None:
        name = path.rpartition("/")[2]
        if isinstance(value, np.ndarray) and hasattr(layer, f"{name}_scale"):
            for key, array in zip((name, f"{name}_scale"), to_int8(value), strict=True):
                setattr(layer, key, array)

    visit_spec(spec, replace)
