"""How well each word fits those before it, by a trigram that the recogniser never saw."""

import numpy as np

from cslt import Segment
from cslt.text.ngrams import START, english_trigram
from cslt.text.tokens import tokenise_words
from detectors.columns import Columns, floats, known_mean


def measure(segment: Segment) -> Columns:
    tokens, owners = tokenise_words(word.text for word in segment.words)
    padded = [START, *tokens]

    def log_probabilities(order: int) -> np.ndarray:
        scores = floats(
            english_trigram().log_probability(token, padded[max(index + 2 - order, 0) : index + 1])
            for index, token in enumerate(tokens)
        )
        return np.bincount(np.array(owners, int), scores, minlength=len(segment.words))

    unigram, bigram, trigram = map(log_probabilities, (1, 2, 3))
    return {
        "trigram": trigram,
        "over_unigram": trigram - unigram,
        "over_bigram": trigram - bigram,
        "utterance": known_mean(trigram - unigram),
    }
