import time

import numpy as np
import pytest

from cslt import InputError, Pipeline, TargetWord, Word

TEXTS = ["The house is old.", "Where is the water?", "Please close the valve before you leave.", "Thank you very much."]


def test_many_recordings_give_what_each_gives_alone_and_a_bad_one_spoils_none(pipeline, say):
    sounds = [(say(text), 16_000) for text in TEXTS]
    alone = [pipeline.translate(sound) for sound in sounds]
    streams = pipeline.stream_many(["missing.wav", (np.zeros(100), 16_000), *sounds * 2])
    with pytest.raises(InputError, match=r"missing\.wav"):
        list(next(streams))
    assert list(next(streams)) == []
    for expected, [turn] in zip(alone * 2, streams, strict=True):
        assert (turn.text, turn.translation) == (expected.text, expected.translation)
        assert [w.confidence for w in turn.words] == pytest.approx([w.confidence for w in expected.words], abs=0.02)


def test_functions_are_enough(say):
    turn = Pipeline(recogniser=lambda _: "One. Two three.", translator=str.upper).translate((say(TEXTS[0]), 16_000))
    assert turn.translation == "ONE. TWO THREE."
    assert turn.words[0] == Word("One.")


def test_objects_are_called_one_at_a_time_and_their_words_are_placed_in_the_recording(say):
    class Fragile:
        name, busy = "fragile", False

        def recognise(self, samples):
            assert not self.busy
            self.busy = True
            time.sleep(0.05)
            self.busy = False
            return [Word(" Hello.", 0.5, 0.9, 0.7)]

    class Aligning:
        def translate(self, sentence):
            return [TargetWord("Hallo.", sources=(0,))]

    sound = np.pad(say(TEXTS[0]), (0, 160_000 - len(say(TEXTS[0]))))
    turn = Pipeline("de", Fragile(), Aligning()).translate((np.tile(sound, 3), 16_000))
    assert (turn.recogniser, turn.text) == ("fragile", "Hello. Hello. Hello.")
    assert [word.start for word in turn.words] == pytest.approx([0.5, 10, 20], abs=0.5)
    assert [word.sources for word in turn.target_words] == [(0,), (1,), (2,)]


def test_sources_follow_a_word_that_holds_a_space(say):
    def translate(translator):
        return Pipeline("de", lambda _: [Word("New York"), Word("sleeps")], translator).translate(
            (say(TEXTS[0]), 16_000)
        )

    turn = translate(lambda sentence: [TargetWord(word, (index,)) for index, word in enumerate(sentence.split())])
    assert [word.sources for word in turn.target_words] == [(0,), (0,), (1,)]
    with pytest.raises(InputError, match="in a sentence of 3 words"):
        translate(lambda _: [TargetWord("x", (3,))])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recogniser": "./nope"}, "nope: neither a model's folder"),
        ({"recogniser": ""}, ": neither a model's folder"),
        ({"device": "gpu"}, "gpu: the device is cpu or cuda"),
    ],
)
def test_a_bad_setting_is_refused_for_what_it_is(options, message):
    with pytest.raises(InputError, match=message):
        Pipeline(None, **options)
