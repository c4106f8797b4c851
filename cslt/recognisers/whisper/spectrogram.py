"""Whisper's log-mel input, computed for the sound alone and then padded."""

from functools import cache

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.lib.stride_tricks import sliding_window_view

from cslt.values import SAMPLE_RATE, Samples

FFT, HOP = 400, 160
FRAMES_PER_SECOND = SAMPLE_RATE // HOP
HANN = np.hanning(FFT + 1)[:-1].astype(np.float32)


def log_mel(samples: Samples, bands: int) -> np.ndarray:
    """Bands by frames. The last frame lies past the end of the sound, so it is silent."""
    padded = np.pad(np.pad(samples, (0, FFT + HOP)), FFT // 2, mode="reflect")
    power = np.square(np.abs(np.fft.rfft(sliding_window_view(padded, FFT)[::HOP] * HANN)))
    # Not a matrix product: BLAS would leave threads spinning on the cores that the model needs next.
    mel = np.log10(np.einsum("bf,tf->bt", _filters(bands), power).clip(1e-10))
    return np.asarray((mel.clip(mel.max() - 8) + 4) / 4, np.float32)


def pad_to(mel: np.ndarray, seconds: int) -> np.ndarray:
    frames = seconds * FRAMES_PER_SECOND
    return np.pad(mel[:, :frames], ((0, 0), (0, max(frames - mel.shape[1], 0))), mode="edge")


@cache
def _filters(bands: int) -> np.ndarray:
    return np.asarray(FeatureExtractor.get_mel_filters(SAMPLE_RATE, FFT, bands), np.float32)
