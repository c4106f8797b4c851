"""Write a trigram in the ARPA format."""

from collections.abc import Iterable, Mapping, Sequence
from math import log10
from pathlib import Path

from cslt.text.trigram import ORDER, Trigram, count_grams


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
