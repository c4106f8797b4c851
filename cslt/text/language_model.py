"""The word trigram that ships with pocketsphinx."""

from collections.abc import Sequence
from functools import cache

from pocketsphinx import LogMath, NGramModel, get_model_path


class LanguageModel:
    def __init__(self) -> None:
        self._model = NGramModel.readfile(get_model_path("en-us/en-us.lm.bin"))
        scale = LogMath()
        self._zero, self._unit = scale.get_zero(), float(scale.log_to_ln(1))

    def log_probability(self, word: str, history: Sequence[str] = ()) -> float | None:
        """The natural log of P(word | the words before it), or None for a word that the model lacks."""
        score: int = self._model.prob([word, *history[:-3:-1]])
        return None if score <= self._zero else self._unit * score


@cache
def english() -> LanguageModel:
    return LanguageModel()
