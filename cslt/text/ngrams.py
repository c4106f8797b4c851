"""Word trigrams: pocketsphinx's model of English, and back-off models estimated by absolute discounting."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import log10
from pathlib import Path
from typing import NamedTuple, Self

from pocketsphinx import LogMath, NGramModel, get_model_path

START, END = "<s>", "</s>"
ORDER = 3
DISCOUNT = 0.75
PRIOR_WEIGHT = 0.5

Gram = tuple[str, ...]


class SphinxTrigram:
    def __init__(self) -> None:
        self._model = NGramModel.readfile(get_model_path("en-us/en-us.lm.bin"))
        scale = LogMath()
        self._zero, self._unit = scale.get_zero(), float(scale.log_to_ln(1))

    def log_probability(self, word: str, history: Sequence[str] = ()) -> float | None:
        """The natural log of P(word | the words before it), or None for a word that the model lacks."""
        score: int = self._model.prob([word, *history[:-3:-1]])
        return None if score <= self._zero else self._unit * score


@cache
def english_trigram() -> SphinxTrigram:
    return SphinxTrigram()


def count_grams(sentences: Iterable[Sequence[str]]) -> Counter[Gram]:
    counts: Counter[Gram] = Counter()
    for sentence in sentences:
        words = [START, *sentence, END]
        for order in range(1, ORDER + 1):
            counts.update(zip(*(words[shift:] for shift in range(order)), strict=False))
    return counts


class Trigram(NamedTuple):
    probabilities: dict[Gram, float]  # of each gram's last word, given the others; the shorter grams first
    backoffs: dict[Gram, float]  # the share that each history leaves to shorter ones

    @classmethod
    def estimate(cls, counts: Mapping[Gram, int], vocabulary: Mapping[str, float]) -> Self:
        """`vocabulary` gives each word's prior frequency. The share of grams left out goes to backing off."""
        known = {*vocabulary, START, END}
        seen = {word: counts.get((word,), 0) * (word != START) for word in sorted(known)}
        total, prior = sum(seen.values()), sum(vocabulary.values())
        probabilities: dict[Gram, float] = {
            (word,): (1 - PRIOR_WEIGHT) * count / total + PRIOR_WEIGHT * vocabulary.get(word, 0) / prior
            for word, count in seen.items()
        }
        longer = sorted((gram for gram in counts if len(gram) > 1 and known.issuperset(gram)), key=len)
        own = {gram: (counts[gram] - DISCOUNT) / counts[gram[:-1]] for gram in longer}
        backoffs: dict[Gram, float] = {}
        for gram, share in own.items():
            backoffs[gram[:-1]] = backoffs.get(gram[:-1], 1) - share
        for gram, share in own.items():
            probabilities[gram] = share + backoffs[gram[:-1]] * probabilities[gram[1:]]
        return cls(probabilities, backoffs)


def write_trigram(sentences: Iterable[Sequence[str]], vocabulary: Mapping[str, float], path: Path) -> None:
    probabilities, backoffs = Trigram.estimate(count_grams(sentences), vocabulary)
    orders = {order: [gram for gram in probabilities if len(gram) == order] for order in range(1, ORDER + 1)}
    with path.open("w", encoding="utf-8") as file:
        file.write("\\data\\\n" + "".join(f"ngram {order}={len(grams)}\n" for order, grams in orders.items()))
        for order, grams in orders.items():
            file.write(f"\n\\{order}-grams:\n")
            for gram in grams:
                backoff = f"\t{log10(backoffs.get(gram, 1)):.5f}" if order < ORDER else ""
                file.write(f"{log10(probabilities[gram] or 1e-99):.5f}\t{' '.join(gram)}{backoff}\n")
        file.write("\n\\end\\\n")
