"""Grapheme to phoneme: a small network reads each letter among its neighbours as none, one or two phones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cslt.model_file import ModelFile
from cslt.text.lexicon import Pronunciation

KIND = "g2p"
SHIPPED = Path(__file__).parent.parent / "models/g2p.safetensors"
LETTERS = " '" + ascii_lowercase
REACH = 4


@dataclass(frozen=True)
class GraphemeToPhoneme:
    sounds: Sequence[Pronunciation]  # what one letter can stand for
    arrays: dict[str, np.ndarray]

    def pronounce(self, word: str) -> Pronunciation:
        """`word` holds only `LETTERS`."""
        hidden = (self.arrays["hidden"][windows(word)].sum(axis=1) + self.arrays["hidden_bias"]).clip(0)
        best = (np.einsum("lh,hs->ls", hidden, self.arrays["output"]) + self.arrays["output_bias"]).argmax(axis=1)
        return " ".join(filter(None, (self.sounds[index] for index in best)))


@cache
def shipped_g2p() -> GraphemeToPhoneme:
    file = ModelFile.read(SHIPPED, KIND)
    return GraphemeToPhoneme(
        file.facts["sounds"], {name: array.astype(np.float32) for name, array in file.arrays.items()}
    )


def windows(word: str) -> np.ndarray:
    """For each letter, the network inputs that are on: one for each place in its window."""
    letters = np.pad([LETTERS.index(letter) for letter in word], REACH)
    return np.asarray(sliding_window_view(letters, 2 * REACH + 1) + len(LETTERS) * np.arange(2 * REACH + 1))
