"""Prosodic features at the boundary between two words: pitch, voicing, loudness and phone durations."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import parselmouth

from cslt.phonetics.forced_alignment import AlignedWord, shipped_norms
from cslt.phonetics.lexicon import PHONES
from cslt.values import SAMPLE_RATE, Clip, Seconds

STEP = 0.01  # seconds
SHORTEST = SAMPLE_RATE // 5  # Praat refuses a sound shorter than its windows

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


@dataclass(frozen=True)
class Contours:
    times: np.ndarray
    pitch: np.ndarray  # semitones above 100 Hz, NaN where unvoiced
    voicing: np.ndarray  # 0 to 1
    loudness: np.ndarray  # decibels

    @classmethod
    def of(cls, clip: Clip) -> "Contours":
        samples = np.pad(clip.samples, (0, max(SHORTEST - len(clip.samples), 0)))
        sound = parselmouth.Sound(samples, SAMPLE_RATE, start_time=clip.start)
        pitch, intensity = sound.to_pitch(time_step=STEP), sound.to_intensity(time_step=STEP)
        hertz = pitch.selected_array["frequency"]
        decibels = np.interp(pitch.xs(), intensity.xs(), intensity.values[0])
        return cls(
            pitch.xs(),
            12 * np.log2(np.where(hertz > 0, hertz, np.nan) / 100),
            pitch.selected_array["strength"],
            decibels.clip(decibels.max() - 80),  # digital silence is -300
        )

    def summarise(self, start: Seconds, end: Seconds) -> np.ndarray:
        """The maximum, minimum and mean of pitch, then of voicing, then of loudness."""
        frames = slice(*np.searchsorted(self.times, [start, end]))
        known = (each[~np.isnan(each)] for each in (self.pitch[frames], self.voicing[frames], self.loudness[frames]))
        return np.ravel([(each.max(), each.min(), each.mean()) if len(each) else (np.nan,) * 3 for each in known])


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
