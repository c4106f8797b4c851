import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from faster_whisper.vad import get_vad_model

from cslt.audio.vad import FRAME, STEP, SileroVad, VadState, find_turns

SENTENCE = "The inspector found a small crack near the top of the second tank."

VAD = SileroVad()
find_speech = VAD.find_speech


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


def test_the_activity_is_faster_whispers_whether_the_sound_comes_whole_or_in_blocks(say):
    sound = np.hstack([silence(1), say(SENTENCE), silence(1)])
    sound = sound[: len(sound) // FRAME * FRAME] / np.abs(sound).max()
    theirs, state, streamed = np.ravel(get_vad_model()(sound.copy())), VadState(), []
    for start in range(0, len(sound), STEP):
        activity, state = VAD.advance(sound[start : start + STEP], state)
        streamed += activity.tolist()
    assert theirs.min() < 0.1 < 0.9 < theirs.max()
    np.testing.assert_allclose(VAD.activity(sound), theirs, atol=1e-4)
    np.testing.assert_allclose(streamed, theirs, atol=1e-4)


@pytest.mark.parametrize(("hiss", "level"), [(0, 1), (0.003, 1), (0.00002, 0.01)])
def test_live_turns_are_found_after_a_long_wait_and_each_frame_is_judged_once(say, monkeypatch, hiss, level):
    speech, sizes, advance = level * say(SENTENCE), [], VAD.advance
    sound = np.hstack([silence(120), speech, silence(1.5), speech, silence(2)])
    sound += np.random.default_rng(0).normal(0, hiss, len(sound))
    monkeypatch.setattr(VAD, "advance", lambda samples, state: sizes.append(len(samples)) or advance(samples, state))
    [first], [second] = find_turns(np.split(sound, range(STEP, len(sound), STEP)), VAD)
    length = len(speech) / 16_000
    assert [first.start, first.end, second.end] == pytest.approx([120, 120 + length, 121.5 + 2 * length], abs=1)
    assert sum(sizes) < 1.2 * len(sound)
