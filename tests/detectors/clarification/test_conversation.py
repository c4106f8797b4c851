import numpy as np
import pytest

from cslt import InputError
from detectors import Conversation, Detector


@pytest.fixture(scope="module")
def turn(pipeline, root):
    return pipeline.translate(root / "examples/question.wav")


@pytest.fixture
def conversation(pipeline, detector, turn):
    conversation = Conversation(pipeline, detector)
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
