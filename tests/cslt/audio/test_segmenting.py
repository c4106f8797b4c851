import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

from cslt.audio.vad import find_speech

SENTENCE = "The inspector found a small crack near the top of the second tank."


def silence(seconds):
    return np.zeros(int(seconds * 16_000), np.float32)


def test_long_speech_is_cut_in_its_pauses_and_none_is_lost(say):
    sound = np.tile(say(SENTENCE), 20)
    clips = list(find_speech(np.array_split(sound, 17)))
    assert len(clips) > 2
    assert all(clip.end - clip.start <= 30 for clip in clips)
    assert all(one.end <= other.start + 1e-6 for one, other in pairwise(clips))
    assert sum(np.square(clip.samples).sum() for clip in clips) == pytest.approx(np.square(sound).sum(), rel=1e-4)
    assert all(np.abs(clip.samples[-400:]).max() < 0.05 for clip in clips)


def test_a_long_silence_divides_and_is_left_out(say):
    speech = say(SENTENCE)
    first, second = find_speech([silence(7), speech, silence(50), speech])
    assert first.start == pytest.approx(7, abs=1)
    assert second.start == pytest.approx(57 + len(speech) / 16_000, abs=1)


def test_faint_speech_is_found(say):
    [clip] = find_speech([say(SENTENCE) / 500])
    assert clip.end - clip.start > 3


def test_memory_does_not_grow_with_length(say):
    speech = say(SENTENCE)

    def peak(repeats):
        tracemalloc.start()
        for _ in find_speech(speech for _ in range(repeats)):
            pass
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(150) < 1.2 * peak(20)
