"""Evidence in the words alone: their spelling, frequency, homophones and trigram scores."""

import numpy as np

from cslt._internal.executor import Cores
from cslt.phonetics.lexicon import is_homophone, lexicon, zipf
from cslt.phonetics.pronunciation import spoken_words
from cslt.text.ngrams import START, english_trigram
from cslt.text.tokens import plain, tokenise, tokenise_words
from detectors.evidence.analysis import Analysis, Columns, Source, by_column, floats, known_mean

OFTEN_REDUCED = frozenset({"a", "an", "and", "in", "is", "the", "was"})


class Spelling(Source):
    """Each word's length, case, punctuation, ending and position."""

    def compute(self, analysis: Analysis) -> Columns:
        count = len(analysis.words)
        return by_column(_of_spelling(word.text, index, count) for index, word in enumerate(analysis.words))


class Frequency(Source):
    """How common each word is."""

    def __init__(self, cores: Cores) -> None:
        zipf("a")  # reads the table

    def compute(self, analysis: Analysis) -> Columns:
        frequencies = floats(zipf(plain(word.text)) for word in analysis.words)
        return {"zipf": frequencies, "utterance": frequencies.mean()}


class Homophones(Source):
    """Whether the lexicon has each word, and another that sounds the same."""

    def __init__(self, cores: Cores) -> None:
        is_homophone("a")  # reads the lexicon

    def compute(self, analysis: Analysis) -> Columns:
        spoken = [spoken_words(word.text) for word in analysis.words]
        return {
            "has_one": [any(map(is_homophone, parts)) for parts in spoken],
            "in_lexicon": [all(part in lexicon() for part in parts) for parts in spoken],
        }


class Trigram(Source):
    """How well each word fits those before it, by a trigram that is independent of Whisper."""

    def compute(self, analysis: Analysis) -> Columns:
        tokens, owners = tokenise_words(analysis.texts)
        padded = [START, *tokens]

        def log_probabilities(order: int) -> np.ndarray:
            scores = floats(
                english_trigram().log_probability(token, padded[max(index + 2 - order, 0) : index + 1])
                for index, token in enumerate(tokens)
            )
            return np.bincount(np.array(owners, int), scores, minlength=len(analysis.words))

        unigram, bigram, trigram = map(log_probabilities, (1, 2, 3))
        return {
            "trigram": trigram,
            "over_unigram": trigram - unigram,
            "over_bigram": trigram - bigram,
            "utterance": known_mean(trigram - unigram),
        }


def _of_spelling(text: str, index: int, count: int) -> dict[str, float]:
    tokens = tokenise(text)
    plain = "".join(tokens)
    return {
        "letters": len(plain),
        "parts": len(tokens),
        "has_digit": any(map(str.isdigit, plain)),
        "has_apostrophe": "'" in plain,
        "is_capitalised": index > 0 and text[:1].isupper(),
        "is_punctuated": not text[-1:].isalnum(),
        "is_barely_said": plain in OFTEN_REDUCED,
        "is_inflected": plain.endswith(("s", "ed")),
        "is_first": index == 0,
        "is_last": index == count - 1,
        "utterance_words": count,
    }
