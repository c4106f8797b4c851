"""The simulation methods: their protocol, and the table that names them.

To add one, subclass `Method`, write its `guess`, and give it a line in `METHODS`.
"""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Protocol
from zlib import crc32

import numpy as np

from cslt import InputError
from cslt.text.alignment import is_respelling
from simulators.edits import Sentence
from simulators.error_model import Model
from simulators.vocabulary import Language

DEFAULT_METHOD = "lexical"
METHODS = {  # each is imported only when it is chosen, since all but the first need pynini
    "lexical": "simulators.methods.lexical:Lexical",
    "confmat": "simulators.methods.serai:Confmat",
    "confmat-sampled": "simulators.methods.serai:SampledConfmat",
    "seq2seq": "simulators.methods.serai:Seq2Seq",
    "seq2seq-sampled": "simulators.methods.serai:SampledSeq2Seq",
    "combined": "simulators.methods.serai:Combined",
}
GUESSES_PER_WORD = 20  # from which a word's substitutes are taken


class Method(Protocol):
    """A way to predict a recogniser's transcripts. Build anything slow on first use: noise may never need it."""

    model: Model
    language: Language
    uses_observed_substitutes: bool = False  # if not, noise takes every wrong word from `substitutes`

    def __init__(self, model: Model, language: Language) -> None:
        self.model, self.language = model, language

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


def open_method(name: str, model: Model, language: Language) -> Method:
    if name not in METHODS:
        raise InputError(f"{name}: not a method; choose from {', '.join(METHODS)}")
    method: Method = resolve_name(METHODS[name])(model, language)
    return method
