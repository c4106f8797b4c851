"""The simulation methods: their protocol, and the table that names them.

To add one, subclass `Method`, write its `guess`, and give it a line in `METHODS`.
"""

from abc import abstractmethod
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Protocol
from zlib import crc32

import numpy as np

from cslt import InputError
from cslt.text.alignment import is_respelling
from simulators.edits import Sentence
from simulators.error_model import ErrorModel
from simulators.vocabulary import Vocabulary

DEFAULT_METHOD = "lexical"
METHODS = {  # each is imported only when it is chosen, since all but the first need pynini
    "lexical": "simulators.methods.lexical:LexicalMethod",
    "confmat": "simulators.methods.serai:ConfmatMethod",
    "confmat-sampled": "simulators.methods.serai:SampledConfmatMethod",
    "seq2seq": "simulators.methods.serai:Seq2SeqMethod",
    "seq2seq-sampled": "simulators.methods.serai:SampledSeq2SeqMethod",
    "combined": "simulators.methods.serai:CombinedMethod",
}
GUESSES_PER_WORD = 20  # from which a word's substitutes are taken


class Method(Protocol):
    """A way to predict a recogniser's transcripts. Build anything slow on first use: noise may never need it."""

    model: ErrorModel
    vocabulary: Vocabulary
    uses_observed_substitutes: bool = False  # if not, noise takes every wrong word from `substitutes`

    def __init__(self, model: ErrorModel, vocabulary: Vocabulary) -> None:
        self.model, self.vocabulary = model, vocabulary

    @abstractmethod
    def guess(self, sentence: Sentence, count: int, random: np.random.Generator) -> list[str]:
        """Up to `count` different transcripts of a non-empty sentence, the likeliest first."""

    def hypotheses(self, text: str, count: int, seed: int = 0) -> list[str]:
        """As `guess`, for any text. The random numbers depend only on the seed and the words."""
        sentence = Sentence.of(text)
        random = np.random.default_rng([seed % 2**64, crc32(" ".join(sentence.words).encode())])
        return self.guess(sentence, count, random) if sentence.words else [""]

    def substitutes(self, word: str) -> Mapping[str, float]:
        """For noise: the one or two words that `word` may be heard as, with weights. By default, 1 / their rank."""
        said, guesses = tuple(word.split()), self.hypotheses(word, GUESSES_PER_WORD)
        wrong = (
            each for each in guesses if 0 < len(heard := tuple(each.split())) <= 2 and not is_respelling(said, heard)
        )
        return {guess: 1 / rank for rank, guess in enumerate(wrong, 1)}


def open_method(name: str, model: ErrorModel, vocabulary: Vocabulary) -> Method:
    if name not in METHODS:
        raise InputError(f"{name}: not a method; choose from {', '.join(METHODS)}")
    method: Method = resolve_name(METHODS[name])(model, vocabulary)
    return method
