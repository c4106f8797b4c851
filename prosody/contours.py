"""Pitch, voicing and loudness through a clip, by Praat."""

from dataclasses import dataclass

import numpy as np
import parselmouth

from cslt.values import SAMPLE_RATE, Clip, Seconds

STEP = 0.01  # seconds
SHORTEST = SAMPLE_RATE // 5  # Praat refuses a sound shorter than its windows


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
