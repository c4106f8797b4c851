"""Find the speech in a stream of sound, and cut it at pauses into clips that a recogniser can take."""

from collections.abc import Iterable, Iterator

import numpy as np
from faster_whisper.vad import get_vad_model

from cslt.values import SAMPLE_RATE, Clip, Samples, Seconds

FRAME = 512  # the samples that Silero's model judges at once


def _frames(duration: Seconds) -> int:
    return int(duration * SAMPLE_RATE / FRAME)


LONGEST_CLIP = _frames(30)
CUT_BETWEEN = slice(_frames(10), _frames(26))
LONG_PAUSE = _frames(3)  # Whisper invents words in longer silences
MARGIN = _frames(0.8)
MAYBE_SPEECH, SURELY_SPEECH = 0.2, 0.5
MOST_GAIN = 100


def find_speech(blocks: Iterable[Samples]) -> Iterator[Clip]:
    """Yield clips in order, holding little more than one clip's worth of sound."""
    held, offset = np.zeros(0, np.float32), 0
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) > LONGEST_CLIP * FRAME:
            activity = voice_activity(held[: LONGEST_CLIP * FRAME])
            cut = _best_pause(activity, CUT_BETWEEN)
            yield from _clips(held[: cut * FRAME], activity[:cut], offset)
            held, offset = held[cut * FRAME :], offset + cut * FRAME
    if len(held):
        yield from _clips(held, voice_activity(held), offset)


def voice_activity(samples: Samples) -> np.ndarray:
    """The probability of speech in each frame."""
    gain = 1 / max(float(np.abs(samples).max()), 1 / MOST_GAIN)  # the model misses faint speech
    return np.ravel(get_vad_model()(np.pad(samples * gain, (0, -len(samples) % FRAME))))


def split_at_pause(clip: Clip, earliest: Seconds, latest: Seconds) -> tuple[Clip, Clip]:
    """Cut a clip in two between those times, which count from its own start."""
    cut = FRAME * _best_pause(voice_activity(clip.samples), slice(_frames(earliest), _frames(latest) + 1))
    return Clip(clip.samples[:cut], clip.start), Clip(clip.samples[cut:], clip.start + cut / SAMPLE_RATE)


def _best_pause(activity: np.ndarray, between: slice) -> int:
    """The middle of the longest pause or, in unbroken speech, the least voiced moment."""
    widths = [min(_frames(duration), len(activity)) for duration in (0.1, 0.3, 0.6, 1.2, 2.4)]
    speech_nearby = np.sum([np.convolve(activity, np.ones(width) / width, "same") for width in widths], axis=0)
    return int(between.start + speech_nearby[between].argmin())


def _clips(samples: Samples, activity: np.ndarray, offset: int) -> Iterator[Clip]:
    voiced = np.flatnonzero(activity > MAYBE_SPEECH)
    for run in np.split(voiced, np.flatnonzero(np.diff(voiced) > LONG_PAUSE) + 1):
        if (activity[run] > SURELY_SPEECH).any():
            start, stop = max(int(run[0]) - MARGIN, 0) * FRAME, (int(run[-1]) + 1 + MARGIN) * FRAME
            yield Clip(samples[start:stop].copy(), (offset + start) / SAMPLE_RATE)
