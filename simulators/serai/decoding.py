"""From a lattice of phones to the best strings of words."""

from collections.abc import Callable, Mapping
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from typing import NamedTuple

import pynini
from pynini import Fst

from cslt._internal.cache import cache_folder
from cslt._internal.writing import atomic_file
from cslt.text.ngrams import Gram, Trigram
from simulators.serai.transducers import grammar, lexicon

BEAM = 11.0  # paths that cost this much more than the best are dropped
LAYOUT = 1  # of the kept graphs: raise it when the transducers change


class Decoded(NamedTuple):
    cost: float
    text: str


class DecodingGraph:
    """P and L, which are composed with each lattice in turn: composed with each other they would be far larger."""

    def __init__(self, vocabulary: Mapping[str, float], counts: Mapping[Gram, int], beam: float = BEAM) -> None:
        self._words, self._beam = ["", *vocabulary], beam
        labels = {word: label for label, word in enumerate(vocabulary, 1)}
        name = sha256(repr((LAYOUT, version("pynini"), vocabulary, counts)).encode()).hexdigest()[:32]
        trigram = cache(lambda: Trigram.estimate(counts, vocabulary))
        self._lexicon = _kept(f"{name}.lexicon", lambda: lexicon(labels, trigram()))
        self._grammar = _kept(f"{name}.grammar", lambda: grammar(labels, trigram()))

    def decode(self, phones: Fst, count: int) -> list[Decoded]:
        """The best unique strings, or none if no words spell the phones."""
        if count > 1:
            phones.prune(weight=self._beam)
        words = pynini.compose(phones.arcsort("olabel"), self._lexicon).project("output")
        if count > 1:
            words.prune(weight=self._beam)
        scored = pynini.compose(words.rmepsilon().arcsort("olabel"), self._grammar)
        if not scored.num_states():
            return []
        if count > 1:
            scored.prune(weight=self._beam).rmepsilon()
        paths = pynini.shortestpath(scored, nshortest=count, unique=count > 1).paths()
        found = []
        while not paths.done():
            found.append(Decoded(float(paths.weight()), " ".join(self._words[n] for n in paths.olabels() if n)))
            paths.next()
        return sorted(found)


def _kept(name: str, build: Callable[[], Fst]) -> Fst:
    path = cache_folder("graphs") / name
    if not path.exists():
        with atomic_file(path) as draft:
            draft.write_bytes(build().write_to_string())
    return Fst.read(path)
