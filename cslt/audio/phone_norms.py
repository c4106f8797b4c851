"""How long each phone usually lasts and how well it usually fits, from force-aligned references."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from cslt.audio.forced_alignment import Phone
from cslt.model_file import ModelFile
from cslt.text.lexicon import PHONES

KIND = "phones"
SHIPPED = Path(__file__).parent.parent / "models/phones.safetensors"


@dataclass(frozen=True)
class PhoneNorms:
    mean: np.ndarray  # phones by (log duration, acoustic score)
    deviation: np.ndarray

    @classmethod
    def fit(cls, phones: Sequence[Phone]) -> "PhoneNorms":
        """A phone seen fewer than ten times takes the figures of all phones."""
        measures, names = _measures(phones), np.array([phone.name for phone in phones])
        groups = [own if len(own := measures[names == name]) >= 10 else measures for name in PHONES]
        return cls(np.array([each.mean(axis=0) for each in groups]), np.array([each.std(axis=0) for each in groups]))

    def z_scores(self, phones: Sequence[Phone]) -> tuple[np.ndarray, np.ndarray]:
        """Of each phone's duration, and of its acoustic score."""
        rows = [PHONES.index(phone.name) for phone in phones]
        duration, fit = ((_measures(phones) - self.mean[rows]) / self.deviation[rows]).T
        return duration, fit


@cache
def shipped_norms() -> PhoneNorms:
    return PhoneNorms(**ModelFile.read(SHIPPED, KIND).arrays)


def _measures(phones: Iterable[Phone]) -> np.ndarray:
    return np.array([(np.log(max(phone.end - phone.start, 0.01)), phone.score) for phone in phones])
