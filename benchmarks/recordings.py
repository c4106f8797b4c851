"""Make a long recording out of short ones."""

import wave

from cslt.audio.reading import read_samples
from cslt.values import SAMPLE_RATE


def write_joined(sounds, path, seconds=float("inf")):
    """Returns how many of the sounds it took to fill that time."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for taken, sound in enumerate(sounds, 1):
            file.writeframes((read_samples(sound).clip(-1, 1) * 32767).astype("<i2"))
            if file.getnframes() >= seconds * SAMPLE_RATE:
                return taken
    return taken
