import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cslt import Rival, Segment, Word
from cslt.glossary import Glossary
from cslt.text.alignment import find_errors
from detectors.alternatives import AlternativeSearch
from detectors.dialogue.answers import said_again, spliced, typed
from detectors.dialogue.outcome import Outcome, Question
from detectors.dialogue.questions import choose_question, default_worth_asking, part_to_ask
from detectors.evaluation.questions import answered, recovery
from detectors.flags import FlaggedWord, Flags, find_spans
from detectors.training.dialogue import right_reading
from detectors.training.utterances import TrainingUtterance

SEARCH = AlternativeSearch()


def doubting(text, glossary=()):
    """A word is doubtful if it is followed by a bar, and then by any rival."""
    parts = [word.partition("|") for word in text.split()]
    words = tuple(Word(w, confidence=0.3 if bar else 0.99, rivals=(Rival(r, 0.4),) * bool(r)) for w, bar, r in parts)
    judged = tuple(FlaggedWord(w, None, None, None, 0.8 if bar else 0.01, bool(bar)) for w, bar, _ in parts)
    spans = tuple(find_spans(judged, np.full(len(judged), 0.5)))
    return words, SEARCH.fill_in(words, Flags(judged, (0,) * (len(judged) + 1), spans), glossary)


def said(reference, text):
    words, flags = doubting(text)
    return TrainingUtterance(Segment(words), reference, "", *find_errors(reference, flags.text.split())), flags


def ask(text, glossary=(), worth_asking=None, **dictionary):
    """Its translator goes word by word, and leaves alone what is not in the dictionary."""

    def translate(texts):
        return [" ".join(dictionary.get(word, word) for word in text.split()) for text in texts]

    worth_asking = default_worth_asking() if worth_asking is None else worth_asking
    return choose_question(*doubting(text, glossary), translate, Glossary(glossary), worth_asking, lambda: SEARCH)


@pytest.mark.parametrize(
    ("text", "glossary", "right"),
    [
        ("We need wire for a| while| being.|", ["welding"], "welding"),
        ("Please turn off the lie| it| now.", [], "light"),
        ("She has a sore throw| today.", [], "throat"),
        ("I spoke to shove| on| about it.", ["Paris", "Shevaun", "Shaw Industries"], "Shevaun"),
        ("It is on the front| line.|", ["FrontLine"], "FrontLine"),
    ],
)
def test_what_sounds_alike_and_fits_is_offered(text, glossary, right):
    [span] = doubting(text, glossary)[1].spans
    assert right in span.alternatives
    assert len(span.alternatives) <= 3


def test_an_article_never_stops_anyone():
    assert ask("Bring me a|the report.", worth_asking=0) is None


def test_the_question_is_about_what_changes_the_translation_most():
    text = "The doctors|doctor say that we need a torn|tourniquet decay|tourniquet now."
    question = ask(text, torn="zerrissenen", decay="Verfall", tourniquet="Stauschlauch")
    assert (question.kind, question.first, question.last) == ("choice", 7, 8)
    assert question.text == 'Did you say "tourniquet" or "torn decay"?'
    question = ask(text, doctors="Krankenhauspersonal", doctor="Arzt")
    assert (question.first, question.last) == (1, 1)
    assert ask(text, torn="Aderpresse", decay="", tourniquet="Aderpresse") is None


def test_a_name_is_to_be_spelled_unless_the_glossary_settles_it():
    text = "Send it to Zorblat| today."
    assert ask(text, worth_asking=0).kind == "spelling"
    assert ask(text, ["Zorblatt"], worth_asking=0).choices[0] == "Zorblatt"
    assert ask(text, ["Zorblat"], worth_asking=0) is None


def test_a_long_garble_is_to_be_said_again_a_few_words_at_a_time():
    question = ask("We sold the purple| engine| slowly| under| window| cheese| today.", worth_asking=0)
    assert (question.kind, question.last - question.first) == ("repetition", 3)


@given(st.lists(st.sampled_from([0, 0.01, 0.3]), max_size=6), st.lists(st.sampled_from([0, 0.01, 0.3]), max_size=6))
def test_the_part_asked_about_holds_the_span_and_no_confirmed_word(before, after):
    part = part_to_ask(doubts := [*before, 0.9, *after], range(len(before), len(before) + 1), 0.05)
    assert len(before) in part
    assert len(part) <= 4
    assert all(doubts[index] for index in part)


@pytest.mark.parametrize(
    ("part", "answer", "expected"),
    [
        (range(1), "their", 'Their is "a while being."'),
        (range(2, 5), "welding", 'There is "welding."'),
        (range(3, 5), "W-E-L-D", 'There is "a Weld."'),
        (range(3, 5), "U.S.A", 'There is "a U.S.A."'),
        (range(4, 5), "", 'There is "a while."'),
    ],
)
def test_an_answer_keeps_the_punctuation_around_it(part, answer, expected):
    words = [Word(text, index, index + 1) for index, text in enumerate(["There", "is", '"a', "while", 'being."'])]
    result = spliced(words, part, typed(answer))
    assert " ".join(word.text for word in result) == expected
    assert [word.start for word in result] == sorted(word.start for word in result)


@pytest.mark.parametrize("speech", ["Welding.", "For welding today.", "Wire for welding."])
def test_words_repeated_around_an_answer_are_not_doubled(speech):
    words = list(map(Word, ["Wire", "for", "a", "while", "being", "today."]))
    assert said_again(words, range(2, 5), list(map(Word, speech.split()))) == [Word("welding")]


def test_a_long_recordings_question_counts_its_words_from_the_start():
    flags = doubting("We need wire|")[1]
    slight, weighty = (Outcome(flags, Question("choice", "?", 2, 2, worth=worth)) for worth in (20, 30))
    assert Outcome.join([slight, weighty, Outcome(flags)]).question.first == 5


def test_the_simulated_speaker_corrects_only_what_is_asked():
    turn, flags = said("We need wire for welding, and rope.", "We knead wire for a while being, and hope.")
    assert answered(turn, range(4, 7)) == "We knead wire for welding, and hope."
    assert answered(turn, range(2, 4)) == flags.text
    assert sum(find_errors(turn.reference, answered(turn, range(8, 9)).split()).wrong) == 4


def test_asking_about_every_error_brings_everything_back():
    wrong = said("We need a tourniquet.", "We need a torn|tourniquet decay.|tourniquet")
    right = said("The house is old.", "The house is old.")
    result = recovery([wrong, right], list)
    assert (result.offered, result.recovered["cslt"][1], result.recovered["cslt"][-1]) == (1, 0, pytest.approx(1))


@pytest.mark.parametrize(
    ("reference", "right"),
    [
        ("We need wire for welding today", "for welding"),
        ("We knead wire for a while being today", "for a while being"),
        ("We need wire for a long while being today", "for a long while being"),
        ("We need wire for while being today", "for while being"),
    ],
)
def test_the_right_reading_of_a_span(reference, right):
    turn, flags = said(reference, "We need wire for| a| while| being| today")
    assert right_reading(turn, flags.spans[0].positions) == tuple(right.split())
