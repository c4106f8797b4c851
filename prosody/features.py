"""What can be measured at the boundary between two words."""

from collections.abc import Sequence
from itertools import pairwise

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


def boundary_features(clip: Clip, words: Sequence[AlignedWord]) -> np.ndarray:
    """A row of `EXTENDED` for each pair of neighbours. Every word must have phones."""
    contours = Contours.of(clip)
    measured = [
        (word, contours.summarise(word[0].start, word[-1].end), *shipped_norms().z_scores(word)) for word in words
    ]
    rows = [
        [
            *np.abs(right_prosody - left_prosody),
            *(left_durations[-1], right_durations[0]),
            *(PHONES.index(left[-1].name), PHONES.index(right[0].name)),
            right[0].start - left[-1].end,
            *(left_fit[-1], left_fit.mean(), left_durations.mean(), len(left)),
            *(right_fit[0], right_fit.mean(), right_durations.mean(), len(right)),
        ]
        for (left, left_prosody, left_durations, left_fit), (
            right,
            right_prosody,
            right_durations,
            right_fit,
        ) in pairwise(measured)
    ]
    return np.array(rows).reshape(-1, len(EXTENDED))
