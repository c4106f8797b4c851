"""Voice activity detection: cut a recording into clips for a recogniser, and a live stream into turns."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cslt._internal.model_file import open_runtime
from cslt.values import SAMPLE_RATE, Clip, Samples, Seconds

WEIGHTS = Path(__file__).parents[1] / "weights/silero_vad.onnx"
FRAME, CONTEXT = 512, 64  # the samples that the model judges at once, and those that it sees before them

STEP = 8 * FRAME  # samples; about a quarter of a second
PAUSE = 24  # frames; three quarters of a second
LOOK_BACK = 64 * FRAME  # samples that are kept before speech begins, and that set the gain
EARLIEST_CUT, LATEST_CUT, LONGEST_TURN = 10, 25, 26  # seconds, for a speaker who never pauses


def _frames(duration: Seconds) -> int:
    return int(duration * SAMPLE_RATE / FRAME)


LONGEST_CLIP = _frames(30)
CUT_BETWEEN = slice(_frames(10), _frames(26))
LONG_PAUSE = _frames(3)  # Whisper invents words in longer silences
MARGIN = _frames(0.8)
MAYBE_SPEECH, SURELY_SPEECH = 0.2, 0.5
MOST_GAIN = 100


class VadState(NamedTuple):
    """What the model carries from one frame to the next."""

    context: Samples = np.zeros(CONTEXT, np.float32)
    hidden: np.ndarray = np.zeros((1, 1, 128), np.float32)
    cell: np.ndarray = np.zeros((1, 1, 128), np.float32)


class SileroVad:
    def __init__(self) -> None:
        self._runtime = open_runtime(WEIGHTS.read_bytes())

    def find_speech(self, blocks: Iterable[Samples]) -> Iterator[Clip]:
        """Yield clips in order, holding little more than one clip's worth of sound."""
        held, offset = np.zeros(0, np.float32), 0
        for block in blocks:
            held = np.concatenate([held, block])
            while len(held) > LONGEST_CLIP * FRAME:
                activity = self.activity(held[: LONGEST_CLIP * FRAME])
                cut = _best_pause(activity, CUT_BETWEEN)
                yield from _clips(held[: cut * FRAME], activity[:cut], offset)
                held, offset = held[cut * FRAME :], offset + cut * FRAME
        if len(held):
            yield from _clips(held, self.activity(held), offset)

    def split_at_pause(self, clip: Clip, earliest: Seconds, latest: Seconds) -> tuple[Clip, Clip]:
        """Cut a clip in two between those times, which count from its own start."""
        cut = FRAME * _best_pause(self.activity(clip.samples), slice(_frames(earliest), _frames(latest) + 1))
        return Clip(clip.samples[:cut], clip.start), Clip(clip.samples[cut:], clip.start + cut / SAMPLE_RATE)

    def activity(self, samples: Samples) -> np.ndarray:
        """The probability of speech in each frame."""
        return self.advance(samples * gain_for(samples), VadState())[0]

    def advance(self, samples: Samples, state: VadState) -> tuple[np.ndarray, VadState]:
        """The activity of a stream's next samples, and the state after them. They are taken at their own level."""
        padded = np.concatenate([state.context, np.pad(samples, (0, -len(samples) % FRAME))], dtype=np.float32)
        frames = np.ascontiguousarray(sliding_window_view(padded, CONTEXT + FRAME)[::FRAME])
        activity, hidden, cell = self._runtime.run(None, {"input": frames, "h": state.hidden, "c": state.cell})
        return activity, VadState(padded[-CONTEXT:], hidden, cell)


def gain_for(samples: Samples) -> float:
    """What brings their peak to full scale. The model misses faint speech."""
    return 1 / max(float(np.abs(samples).max()), 1 / MOST_GAIN)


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


def find_turns(blocks: Iterable[Samples], vad: SileroVad) -> Iterator[list[Clip]]:
    """Endpointing: yield each turn's clips as soon as its pause has lasted. The blocks are of `STEP` samples."""
    held, has_speech, state = Clip(np.zeros(0, np.float32)), False, VadState()
    latest: deque[float] = deque(maxlen=PAUSE)
    for block in filter(len, blocks):
        held = replace(held, samples=np.concatenate([held.samples, block]))
        activity, state = vad.advance(block * gain_for(held.samples[-LOOK_BACK:]), state)
        latest.extend(activity.tolist())
        has_speech |= max(latest) > SURELY_SPEECH
        if not has_speech:
            kept = held.samples[-LOOK_BACK:]
            held = Clip(kept, held.end - len(kept) / SAMPLE_RATE)
        elif max(latest) < MAYBE_SPEECH:
            yield from _speech_in(held, vad)
            held, has_speech, state = Clip(held.samples[-STEP:], held.end - STEP / SAMPLE_RATE), False, VadState()
        elif held.end - held.start > LONGEST_TURN:
            done, held = vad.split_at_pause(held, EARLIEST_CUT, LATEST_CUT)
            yield from _speech_in(done, vad)
    if has_speech:
        yield from _speech_in(held, vad)


def _speech_in(sound: Clip, vad: SileroVad) -> Iterator[list[Clip]]:
    if clips := [replace(clip, start=sound.start + clip.start) for clip in vad.find_speech([sound.samples])]:
        yield clips
