"""Cut sound that is still arriving into turns, at the speaker's pauses."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from cslt.audio.vad import FRAME, MAYBE_SPEECH, SURELY_SPEECH, find_speech, split_at_pause, voice_activity
from cslt.values import SAMPLE_RATE, Clip, Samples

STEP = 8 * FRAME  # samples; about a quarter of a second
PAUSE = 24  # frames; three quarters of a second
LOOK_BACK = 64 * FRAME  # the model needs some sound before what it judges
EARLIEST_CUT, LATEST_CUT, LONGEST_TURN = 10, 25, 26  # seconds, for a speaker who never pauses


def find_turns(blocks: Iterable[Samples]) -> Iterator[list[Clip]]:
    """Each as soon as its pause has lasted. The blocks are of `STEP` samples."""
    held, has_speech = Clip(np.zeros(0, np.float32)), False
    for block in filter(len, blocks):
        held = replace(held, samples=np.concatenate([held.samples, block]))
        latest = voice_activity(held.samples[-LOOK_BACK:])[-PAUSE:].max()
        has_speech |= latest > SURELY_SPEECH
        if not has_speech:
            kept = held.samples[-LOOK_BACK:]
            held = Clip(kept, held.end - len(kept) / SAMPLE_RATE)
        elif latest < MAYBE_SPEECH:
            yield from _speech_in(held)
            held, has_speech = Clip(held.samples[-STEP:], held.end - STEP / SAMPLE_RATE), False
        elif held.end - held.start > LONGEST_TURN:
            done, held = split_at_pause(held, EARLIEST_CUT, LATEST_CUT)
            yield from _speech_in(done)
    if has_speech:
        yield from _speech_in(held)


def _speech_in(sound: Clip) -> Iterator[list[Clip]]:
    if clips := [replace(clip, start=sound.start + clip.start) for clip in find_speech([sound.samples])]:
        yield clips
