"""Weighted transducers for pronunciations, confusions, the lexicon P and the language model L, and decoding."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from hashlib import sha256
from importlib.metadata import version
from itertools import pairwise, zip_longest
from math import log
from typing import NamedTuple

import pynini
from pynini import Arc, Fst, Weight

from cslt._internal.cache import cache_folder, code_fingerprint
from cslt._internal.writing import atomic_file
from cslt.phonetics.phones import Phones, encode
from cslt.phonetics.pronunciation import pronunciations
from cslt.text.ngrams import END, START, Gram, Trigram
from simulators.confusions import Row
from simulators.methods.phone_network import END_OF_SEQUENCE

BEAM = 11.0  # paths that cost this much more than the best are dropped

EPSILON = 0
ABSORPTION_COST = 0.1

Slot = Iterable[tuple[Phones, float]]  # alternatives and their costs


class Decoded(NamedTuple):
    cost: float
    text: str


class DecodingGraph:
    """Decodes phone lattices to words. P and L are applied in turn, since their composition would be far larger."""

    def __init__(self, vocabulary: Mapping[str, float], counts: Mapping[Gram, int], beam: float = BEAM) -> None:
        self._words, self._beam = ["", *vocabulary], beam
        labels = {word: label for label, word in enumerate(vocabulary, 1)}
        name = sha256(repr((code_fingerprint(__name__), version("pynini"), vocabulary, counts)).encode()).hexdigest()[
            :32
        ]
        trigram = cache(lambda: Trigram.estimate(counts, vocabulary))
        self._lexicon = _cached_fst(f"{name}.lexicon", lambda: lexicon(labels, trigram()))
        self._grammar = _cached_fst(f"{name}.grammar", lambda: grammar(labels, trigram()))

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


def _cached_fst(name: str, build: Callable[[], Fst]) -> Fst:
    path = cache_folder("graphs") / name
    if not path.exists():
        with atomic_file(path) as draft:
            draft.write_bytes(build().write_to_string())
    return Fst.read(path)


def sausage(slots: Iterable[Slot]) -> Fst:
    """Accepts one alternative from each slot in turn."""
    fst = Fst()
    fst.set_start(state := fst.add_state())
    for slot in slots:
        before, state = state, fst.add_state()
        for phones, cost in slot:
            if len(phones) == 1:  # as nearly all are, and a sampled guess builds thousands
                fst.add_arc(before, Arc(phones[0], phones[0], _weight(cost), state))
            else:
                _add_path(fst, before, state, phones, phones, cost)
    return fst.set_final(state)


def pronunciation_acceptor(words: Iterable[str]) -> Fst:
    """W composed with the inverse of P, for words in the lexicon or out of it."""
    return sausage([(encode(variant), 0) for variant in pronunciations(word)] for word in words)


def confusion_transducer(rows: Mapping[int, Row]) -> Fst:
    fst = _one_state()
    for phone, row in rows.items():
        for outcome, probability in zip(*row, strict=True):
            _add_path(fst, 0, 0, [phone], outcome, -log(probability))
    return fst.arcsort("ilabel")


def lexicon(labels: Mapping[str, int], trigram: Trigram) -> Fst:
    """P: a looping prefix tree of pronunciations. It carries the unigram costs, so that its output can be pruned."""
    fst, states = _one_state(), {b"": 0}
    fst.add_arc(0, Arc(END_OF_SEQUENCE, EPSILON, ABSORPTION_COST, 0))
    for word, label in labels.items():
        for phones in map(encode, pronunciations(word)):
            for length in range(1, len(phones)):
                if phones[:length] not in states:
                    states[phones[:length]] = state = fst.add_state()
                    fst.add_arc(states[phones[: length - 1]], Arc(phones[length - 1], EPSILON, 0, state))
            fst.add_arc(states[phones[:-1]], Arc(phones[-1], label, -log(trigram.probabilities[word,]), 0))
    return fst.arcsort("ilabel")


def grammar(labels: Mapping[str, int], trigram: Trigram) -> Fst:
    """L: a state for each history, with epsilon back-off arcs. It subtracts the unigram costs that P added."""
    fst = Fst()
    states = {history: fst.add_state() for history in [(), *trigram.backoffs]}

    def state_after(gram: Gram) -> int:
        return states[gram] if gram in states else state_after(gram[1:])

    fst.set_start(state_after((START,)))
    for history, share in trigram.backoffs.items():
        fst.add_arc(states[history], Arc(EPSILON, EPSILON, -log(share), state_after(history[1:])))
    for gram, probability in trigram.probabilities.items():
        if (word := gram[-1]) == END:
            fst.set_final(states[gram[:-1]], -log(probability))
        elif word != START:
            cost = -log(probability / trigram.probabilities[word,])
            fst.add_arc(states[gram[:-1]], Arc(labels[word], labels[word], cost, state_after(gram)))
    return fst.arcsort("ilabel")


@lru_cache(maxsize=1000)
def _weight(cost: float) -> Weight:
    return Weight("tropical", cost)


def _one_state() -> Fst:
    fst = Fst()
    fst.set_start(fst.add_state())
    return fst.set_final(0)


def _add_path(fst: Fst, start: int, end: int, inputs: Sequence[int], outputs: Sequence[int], cost: float) -> None:
    labels = list(zip_longest(inputs, outputs, fillvalue=EPSILON)) or [(EPSILON, EPSILON)]
    states = [start, *(fst.add_state() for _ in labels[1:]), end]
    for (source, target), (read, written) in zip(pairwise(states), labels, strict=True):
        fst.add_arc(source, Arc(read, written, cost if source == start else 0, target))
