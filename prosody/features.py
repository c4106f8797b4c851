"""What can be measured at the boundary between two words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cslt.audio.forced_alignment import AlignedWord
from cslt.audio.phone_norms import shipped_norms
from cslt.text.lexicon import PHONES
from cslt.values import Clip
from prosody.contours import Contours

CATEGORIES = ("left_phone", "right_phone")
CHEN = (
    *(
        f"{contour}_{summary}_change"
        for contour in ("pitch", "voicing", "loudness")
        for summary in ("max", "min", "mean")
    ),
    "left_duration",
    "right_duration",
    *CATEGORIES,
)
EXTENDED = (
    *CHEN,
    "pause",
    *(f"{side}_{name}" for side in ("left", "right") for name in ("fit", "word_fit", "word_duration", "word_phones")),
)
FEATURE_SETS = {"chen": CHEN, "extended": EXTENDED}


class _Word(NamedTuple):
    phones: AlignedWord
    prosody: np.ndarray
    durations: np.ndarray  # z-scores, a phone each
    fits: np.ndarray

    def beside_boundary(self, phone: int) -> tuple[float, ...]:
        return self.fits[phone], self.fits.mean(), self.durations.mean(), len(self.phones)


def boundary_features(clip: Clip, words: Sequence[AlignedWord]) -> np.ndarray:
    """A row of `EXTENDED` for each pair of neighbours. Every word must have phones."""
    contours = Contours.of(clip)
    measured = [
        _Word(word, contours.summarise(word[0].start, word[-1].end), *shipped_norms().z_scores(word)) for word in words
    ]
    rows = [
        [
            *np.abs(right.prosody - left.prosody),
            *(left.durations[-1], right.durations[0]),
            *(PHONES.index(left.phones[-1].name), PHONES.index(right.phones[0].name)),
            right.phones[0].start - left.phones[-1].end,
            *left.beside_boundary(-1),
            *right.beside_boundary(0),
        ]
        for left, right in pairwise(measured)
    ]
    return np.array(rows).reshape(-1, len(EXTENDED))
