import numpy as np
import pytest

from cslt import InputError
from detectors import Conversation, Detector
from detectors.alternatives import AlternativeSearch
from detectors.evidence.analysis import Analysis
from detectors.evidence.phonetic import ForcedAlignment
from detectors.evidence.rescoring import TinyEncoding
from detectors.evidence.tagging import Tagging
from detectors.evidence.translation import TargetDoubt


@pytest.fixture(scope="module")
def turn(pipeline, root):
    return pipeline.translate(root / "examples/question.wav")


@pytest.fixture
def conversation(pipeline, detector, turn):
    """Whether a question is worth asking would hang on how a garble is translated, so every one is."""
    conversation = Conversation(pipeline, detector, worth_asking=0)
    conversation.consider(turn)
    return conversation


@pytest.mark.parametrize("text", ["tourniquet", "tourniquet for"])
def test_a_typed_answer_is_spliced_in_translated_and_remembered(conversation, turn, text):
    before = conversation.reply
    reply = conversation.answer(text)
    assert reply.flags.text == "Do you have a tourniquet for the wound?"
    assert "tourniquet" in reply.flags.translation.lower()
    assert (reply.question, reply.flags.spans) == (None, ())
    assert reply.flags.p_error < 0.5 < before.flags.p_error
    assert "tourniquet" in conversation.consider(turn).question.choices[0]


def test_confirmed_words_are_not_asked_about_twice(conversation):
    before = conversation.reply
    reply = conversation.answer(choice=len(before.question.choices) - 1)
    assert (reply.flags.text, reply.question) == (before.flags.text, None)
    with pytest.raises(InputError, match="no question"):
        conversation.answer("again")


def test_new_speech_replaces_only_its_part(conversation, say):
    assert conversation.answer(audio=(say("A clean bandage."), 16_000)).flags.text == (
        "Do you have a clean bandage for the wound?"
    )


def test_silence_is_to_be_said_again(conversation, say):
    asked = conversation.reply.question
    assert conversation.answer(audio=(np.zeros(16_000), 16_000)).question == asked
    assert conversation.hear((np.zeros(16_000), 16_000)).question.text == "Please say that again."
    assert conversation.answer(audio=(say("The house is old."), 16_000)).flags.translation == "Das Haus ist alt."


@pytest.mark.parametrize("answer", [{}, {"choice": 9}, {"choice": -1}, {"choice": 0, "text": "a"}, {"text": "a" * 501}])
def test_a_bad_answer_changes_nothing(conversation, answer):
    before = conversation.reply
    with pytest.raises(InputError, match="an answer"):
        conversation.answer(**answer)
    assert conversation.reply is before


@pytest.mark.parametrize("name", ["default", "careful"])
def test_starting_on_the_evidence_early_changes_no_flag(pipeline, root, name):
    detector, path = Detector.load(name), root / "examples/question.wav"
    assert Conversation(pipeline, detector).hear(path).flags == detector.flag(pipeline.translate(path))


def test_nothing_is_computed_twice_for_a_turn_or_its_answer(pipeline, root, monkeypatch):
    computed, translated, searched = [], [], []
    compute, best = Analysis._compute, AlternativeSearch.best
    monkeypatch.setattr(Analysis, "_compute", lambda self, step: computed.append(step) or compute(self, step))
    monkeypatch.setattr(AlternativeSearch, "best", lambda self, *given: searched.append(given) or best(self, *given))
    translating = pipeline.translating_to("de", lambda sentence: translated.append(sentence) or sentence)
    conversation = Conversation(translating, Detector.load(), worth_asking=0)

    reply = conversation.hear(root / "examples/question.wav")
    assert {Tagging, TargetDoubt, ForcedAlignment, TinyEncoding} < set(computed)
    assert len(computed) == len(set(computed))
    assert (len(translated), len(set(translated))) == (2, 2)  # as heard, and with the span's best alternative
    assert len(searched) == len(reply.flags.spans) == 1
    conversation.answer("tourniquet")
    assert (computed.count(TinyEncoding), computed.count(ForcedAlignment)) == (1, 2)


def test_many_recordings_give_the_replies_of_each_alone(conversation, say):
    sounds = [(say(text), 16_000) for text in ("The house is old.", "Where is the water?")]
    alone = [conversation.hear(sound).flags for sound in sounds]
    streams = conversation.stream_many(["missing.wav", *sounds])
    with pytest.raises(InputError, match=r"missing\.wav"):
        list(next(streams))
    for flags, [reply] in zip(alone, streams, strict=True):
        assert (reply.flags.text, reply.flags.translation) == (flags.text, flags.translation)
        assert reply.flags.p_error == pytest.approx(flags.p_error, abs=0.02)
