import pytest

from cslt import InputError, Pipeline, Segment, Turn, Word
from cslt.text.tokens import longest_repeat
from cslt.translators import load_translator
from cslt.translators.neural import Prompt, prompt_for
from cslt.translators.segments import translate_segments, translate_texts


def translate(translator, text):
    segments = translate_segments(translator, [Segment(tuple(map(Word, text.split())))], "de")
    return Turn(tuple(segments), to="de")


@pytest.mark.parametrize(("to", "house"), [("de", "Haus"), ("fr", "maison"), ("ro", "Casa")])
def test_the_default_languages(to, house):
    assert house in translate(load_translator(None, to), "The house is very old.").translation


def test_no_sentence_is_dropped_and_each_word_knows_its_sources(pipeline):
    turn = translate(pipeline.translator, "Thank you. The house is old. I have bought a dog. Where is the water?")
    sources = {word.text.strip(".?"): [turn.words[i].text for i in word.sources] for word in turn.target_words}
    for german, english in [("Haus", "house"), ("Hund", "dog."), ("gekauft", "bought"), ("Wasser", "water?")]:
        assert english in sources[german]
        assert len(sources[german]) <= 2
    assert all(0 < p <= 1 for word in turn.target_words for p in word.token_probabilities)


@pytest.mark.parametrize(
    "text", ["no " * 30, "ha ha ha ha ha ha", "A-B-A-B-A-B-A-B", "the the of of the the", "♪", "..."]
)
def test_the_translation_of_nonsense_ends(pipeline, text):
    words = translate(pipeline.translator, text).translation.split()
    assert len(" ".join(words)) <= 3 * len(text) + 20
    assert longest_repeat(words) <= 2 * len(text.split())


def test_a_language_that_the_model_lacks_is_refused():
    with pytest.raises(InputError, match="t5-small: this model does not translate into 'ar'"):
        Pipeline(to="ar", translator="google-t5/t5-small")


@pytest.mark.parametrize(
    ("vocabulary", "prompt"),
    [
        ({"word"}, Prompt([], [])),
        ({">>arz<<", ">>ara<<", ">>ara_Latn<<", ">>apc<<"}, Prompt([">>ara<<"], [])),
        ({"__en__", "__ar__", "__de__"}, Prompt(["__en__"], ["__ar__"])),
        ({"eng_Latn", "arb_Arab", "arz_Arab", "deu_Latn"}, Prompt(["eng_Latn"], ["arb_Arab"])),
    ],
)
def test_multilingual_models_are_told_the_language(vocabulary, prompt):
    assert prompt_for("ar", vocabulary, subwords=None) == prompt


def test_text_alone_is_the_same_text(pipeline):
    texts = ["Thank you. The house is old.", "", "Where is the water?"]
    whole = [translate(pipeline.translator, text).translation for text in texts]
    assert translate_texts(pipeline.translator, texts) == whole
