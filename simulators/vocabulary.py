"""The words that a simulated recogniser knows: common English, and whatever a user adds."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from math import log

from cslt.phonetics.lexicon import common_words
from cslt.phonetics.pronunciation import spoken_words
from cslt.text.ngrams import Gram, count_grams
from simulators.edits import Sentence

COMMON_WORDS = 50_000
ADDED_WORD_FREQUENCY = 2e-5  # at least; that of "clinic", say


class Language:
    def __init__(self, vocabulary: Iterable[str] = (), text: Iterable[str] = ()) -> None:
        vocabulary, text = (each.splitlines() if isinstance(each, str) else each for each in (vocabulary, text))
        self._sentences = list(filter(None, map(spoken_words, text)))
        self._added = [word for words in [*map(spoken_words, vocabulary), *self._sentences] for word in words]

    def __getstate__(self) -> dict[str, object]:
        return {"_sentences": self._sentences, "_added": self._added}

    @property
    def is_common(self) -> bool:
        return not self._added

    @cached_property
    def vocabulary(self) -> dict[str, float]:
        common = common_words(COMMON_WORDS)
        return common | {word: max(common.get(word, 0), ADDED_WORD_FREQUENCY) for word in self._added}

    @cached_property
    def log_frequencies(self) -> dict[str, float]:
        return {word: log(frequency) for word, frequency in self.vocabulary.items()}

    def gram_counts(self, *saved: Mapping[str, int]) -> dict[Gram, int]:
        """Those of the saved tables, and of the user's text."""
        counts = count_grams(self._sentences)
        for table in saved:
            counts.update({tuple(gram.split()): count for gram, count in table.items()})
        return dict(counts)


def common_grams(sentences: Iterable[Sentence]) -> dict[str, int]:
    """The counts for a trigram, as they are saved. Runs of words seen once are left out."""
    counts = count_grams(spoken_words(" ".join(sentence.words)) for sentence in sentences)
    return {" ".join(gram): count for gram, count in counts.items() if count > 1}
