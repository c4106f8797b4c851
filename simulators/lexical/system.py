"""From a sentence to its likeliest mishearings."""

import numpy as np

from simulators.language import Language
from simulators.lexical.knowledge import Knowledge
from simulators.lexical.ranking import likeliest
from simulators.model import Model
from simulators.sentence import Edit, Sentence, apply

SPARE = 1.25  # some sets of edits exclude each other, and some give the same words


class Lexical:
    def __init__(self, model: Model, language: Language) -> None:
        self._knowledge = Knowledge.of(model.memory, model.matrix.costs, language)
        self._network, self._adaptation = model.network, model.profile and model.profile.adaptation

    def weigh(self, sentence: Sentence) -> tuple[list[Edit], np.ndarray]:
        """Every edit worth a thought, and the log odds that it happens."""
        adaptation = self._adaptation
        edits = self._knowledge.propose(sentence, *([adaptation.memory] if adaptation else []))
        hidden = self._network.hidden(self._knowledge.describe(sentence, edits))
        log_odds = self._network.log_odds(hidden)
        return edits, log_odds + (adaptation.correction(sentence, edits, hidden, log_odds) if adaptation else 0)

    def guess(self, sentence: Sentence, count: int, random: np.random.Generator) -> list[str]:
        """Nothing here is left to chance."""
        edits, log_odds = self.weigh(sentence)
        wanted = int(SPARE * count) + 5
        best = np.argsort(-log_odds, kind="stable")[: wanted + (log_odds > 0).sum()]
        ranked = likeliest(((edits[index], float(log_odds[index])) for index in best), wanted)
        return list(dict.fromkeys(apply(sentence.words, chosen) for _, chosen in ranked))[:count]
