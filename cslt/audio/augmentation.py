"""Make clean speech harder to hear, reproducibly: more errors to learn from, and harder tests."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from cslt.values import SAMPLE_RATE, Samples

TELEPHONE_BAND = (300, 3400)  # Hz


def noise(samples: Samples, random: Generator) -> Samples:
    """Noise between white and brown, 0 to 15 dB below the speech."""
    return _add_noise(samples, random, decibels=random.uniform(0, 15), slope=random.uniform(0, 2))


def room(samples: Samples, random: Generator) -> Samples:
    """A distant microphone: 0.3 to 0.9 s of reverberation, and a little noise."""
    length = int(random.uniform(0.3, 0.9) * SAMPLE_RATE)
    response = random.standard_normal(length) * np.logspace(0, -3, length)
    response[0] = np.linalg.norm(response) * 10 ** (random.uniform(-3, 6) / 20)
    size = len(samples) + length
    echoing = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size), size)[: len(samples)]
    return _add_noise(echoing, random, decibels=random.uniform(15, 30), slope=1)


def telephone(samples: Samples, random: Generator) -> Samples:
    """White noise 5 to 20 dB below the speech, then the telephone band."""
    noisy = _add_noise(samples, random, decibels=random.uniform(5, 20), slope=0)
    low, high = TELEPHONE_BAND
    return _filter(noisy, lambda hertz: 1 / np.sqrt((1 + (low / hertz) ** 8) * (1 + (hertz / high) ** 48)))


DEGRADATIONS = {"noise": noise, "room": room, "telephone": telephone}


def degrade(samples: Samples, kind: str, seed: int) -> Samples:
    """The result peaks where the input did."""
    if not samples.any():
        return samples
    degraded = DEGRADATIONS[kind](samples, np.random.default_rng(seed))
    return np.asarray(degraded * np.abs(samples).max() / np.abs(degraded).max(), np.float32)


def _add_noise(samples: Samples, random: Generator, decibels: float, slope: float) -> Samples:
    hiss = _filter(random.standard_normal(len(samples)), lambda hertz: hertz.clip(50) ** (-slope / 2))
    return np.asarray(samples + hiss * np.linalg.norm(samples) / np.linalg.norm(hiss) * 10 ** (-decibels / 20))


def _filter(samples: Samples, gain: Callable[[np.ndarray], np.ndarray]) -> Samples:
    hertz = np.fft.rfftfreq(len(samples), 1 / SAMPLE_RATE).clip(1)
    return np.fft.irfft(np.fft.rfft(samples) * gain(hertz), len(samples))
