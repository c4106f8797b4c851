"""The simulated recogniser's vocabulary: common English, and the words and sentences that a user adds."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from math import log

from cslt.phonetics.lexicon import common_words
from cslt.phonetics.pronunciation import spoken_words
from cslt.text.ngrams import Gram, count_grams
from simulators.edits import Sentence

COMMON_WORDS = 50_000
ADDED_WORD_FREQUENCY = 2e-5  # the least that an added word gets: about that of "clinic"


class Vocabulary:
    def __init__(self, words: Iterable[str] = (), text: Iterable[str] = ()) -> None:
        words, text = (each.splitlines() if isinstance(each, str) else each for each in (words, text))
        self._sentences = list(filter(None, map(spoken_words, text)))
        self._added = [word for line in [*map(spoken_words, words), *self._sentences] for word in line]

    def __getstate__(self) -> dict[str, object]:
        return {"_sentences": self._sentences, "_added": self._added}

    @property
    def is_default(self) -> bool:
        return not self._added

    @cached_property
    def frequencies(self) -> dict[str, float]:
        common = common_words(COMMON_WORDS)
        return common | {word: max(common.get(word, 0), ADDED_WORD_FREQUENCY) for word in self._added}

    @cached_property
    def log_frequencies(self) -> dict[str, float]:
        return {word: log(frequency) for word, frequency in self.frequencies.items()}

    def ngram_counts(self, *saved: Mapping[str, int]) -> dict[Gram, int]:
        """The n-gram counts of the saved tables and of the user's text, added up."""
        counts = count_grams(self._sentences)
        for table in saved:
            counts.update({tuple(gram.split()): count for gram, count in table.items()})
        return dict(counts)


def repeated_ngrams(sentences: Iterable[Sentence]) -> dict[str, int]:
    """N-gram counts for the trigram model, in their saved form. Singletons are left out."""
    counts = count_grams(spoken_words(" ".join(sentence.words)) for sentence in sentences)
    return {" ".join(gram): count for gram, count in counts.items() if count > 1}
