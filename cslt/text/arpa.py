"""Estimate a back-off trigram by absolute discounting, and write it in the ARPA format."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import log10
from pathlib import Path

START, END = "<s>", "</s>"
DISCOUNT = 0.75
PRIOR_WEIGHT = 0.5

Gram = tuple[str, ...]


def write_trigram(sentences: Iterable[Sequence[str]], vocabulary: Mapping[str, float], path: Path) -> None:
    """`vocabulary` gives each word's prior frequency. Other words are left out, with the n-grams that hold them."""
    known = {*vocabulary, START, END}
    counts: list[Counter[Gram]] = [Counter(), Counter(), Counter()]
    for sentence in sentences:
        words = [START, *sentence, END]
        for order, counter in enumerate(counts, 1):
            counter.update(filter(known.issuperset, zip(*(words[shift:] for shift in range(order)), strict=False)))

    del counts[0][START,]
    seen, prior = counts[0].total(), sum(vocabulary.values())
    unigrams: dict[Gram, float] = {
        (word,): (1 - PRIOR_WEIGHT) * counts[0][word,] / seen + PRIOR_WEIGHT * vocabulary.get(word, 0) / prior
        for word in sorted(known)
    }
    bigrams, unigram_backoffs = _interpolate(counts[1], unigrams)
    trigrams, bigram_backoffs = _interpolate(counts[2], bigrams)
    orders = [(unigrams, unigram_backoffs), (bigrams, bigram_backoffs), (trigrams, {})]

    with path.open("w", encoding="utf-8") as file:
        file.write("\\data\\\n" + "".join(f"ngram {n}={len(grams)}\n" for n, (grams, _) in enumerate(orders, 1)))
        for order, (grams, backoffs) in enumerate(orders, 1):
            file.write(f"\n\\{order}-grams:\n")
            for gram, probability in grams.items():
                backoff = f"\t{log10(backoffs.get(gram, 1)):.5f}" if order < len(orders) else ""
                file.write(f"{log10(probability or 1e-99):.5f}\t{' '.join(gram)}{backoff}\n")
        file.write("\n\\end\\\n")


def _interpolate(counts: Counter[Gram], shorter: Mapping[Gram, float]) -> tuple[dict[Gram, float], dict[Gram, float]]:
    """Each n-gram's probability, and the share that each history leaves to the shorter n-grams."""
    totals: Counter[Gram] = Counter()
    for gram, count in counts.items():
        totals[gram[:-1]] += count
    left = {history: DISCOUNT * kinds / totals[history] for history, kinds in Counter(g[:-1] for g in counts).items()}
    return {g: (count - DISCOUNT) / totals[g[:-1]] + left[g[:-1]] * shorter[g[1:]] for g, count in counts.items()}, left
