"""The word trigram that ships with pocketsphinx."""

from collections.abc import Sequence
from functools import cache

from pocketsphinx import LogMath, NGramModel, get_model_path


class LanguageModel:
    def __init__(self) -> None:
        self._model = NGramModel.readfile(get_model_path("en-us/en-us.lm.bin"))
        self._scale = LogMath()

    def log_probability(self, word: str, history: Sequence[str] = ()) -> float | None:
        """The natural log of P(word | the words before it), or None for a word that the model lacks."""
        score = self._model.prob([word, *reversed(history[-2:])])
        return None if score <= self._scale.get_zero() else float(self._scale.log_to_ln(score))


@cache
def english() -> LanguageModel:
    return LanguageModel()
