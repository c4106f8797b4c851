"""Counts of very many strings, in eight bytes or so for each."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from zlib import crc32

import numpy as np

STEPS = 16  # a count is kept as a byte, with this many steps to a factor of e


@dataclass(frozen=True)
class Counts:
    hashes: np.ndarray  # sorted
    levels: np.ndarray  # a row for each hash

    @classmethod
    def of(cls, hashes: np.ndarray, counts: np.ndarray) -> Self:
        return cls(hashes, (STEPS * np.log1p(counts)).round().clip(max=255).astype(np.uint8))

    def logs(self, keys: Iterable[str]) -> np.ndarray:
        """A row of log(1 + count) for each key."""
        wanted = hashed(keys)
        places = np.searchsorted(self.hashes[:-1], wanted)
        return np.asarray(self.levels[places] * (self.hashes[places] == wanted)[:, None] / np.float32(STEPS))


def hashed(keys: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(crc32, map(str.encode, keys)), np.uint32)
