"""For one word: how prone it is to error, and what it then becomes."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

from simulators.noise.habits import (
    DROPPED,
    KEPT,
    KINDS,
    REPEATED,
    Habits,
    class_of,
    kind_of,
)

PRIOR_SIGHTINGS = 25  # of a word, for which what was expected of it counts
CACHED = 50_000  # words; a corpus soon fills the caches, and its memory then stays flat

Mishearings: TypeAlias = Callable[[str], Mapping[str, float]]  # what a word might be heard as, with weights


class Lottery(NamedTuple):
    prizes: tuple[str, ...]
    bounds: tuple[float, ...]  # running totals of their weights

    @classmethod
    def of(cls, weights: Mapping[str, float]) -> "Lottery":
        return cls(tuple(weights), tuple(accumulate(weights.values())))

    @property
    def total(self) -> float:
        return self.bounds[-1] if self.bounds else 0


class Outcomes:
    """`layers` go from the general habits to one recogniser's own. With `remembering` off, they give only kinds."""

    def __init__(self, layers: Sequence[Habits], mishearings: Mishearings, remembering: bool = True) -> None:
        self._layers, self._mishearings, self._remembering = layers, mishearings, remembering
        self.run_on, self.evenness = layers[-1].run_on, layers[-1].evenness
        self.added = Lottery.of(layers[-1].added or layers[0].added)
        self.merging = {key for key in layers[-1].outcomes if " " in key and key[0] != "("}
        self._of_class = cache(self._usual_chances)
        self.of_word = lru_cache(CACHED)(self._of_word)
        self.of_pair = lru_cache(CACHED)(self._of_pair)
        self.unseen = lru_cache(CACHED)(self._unseen)
        self.risk = lru_cache(CACHED)(lambda word: self.of_word(word).total)
        self.tidying = self._chances(REPEATED)[DROPPED]

    def _of_word(self, word: str) -> Lottery:
        """The weights are chances, so their total is the word's own error rate."""
        return Lottery.of(self._chances(word))

    def _chances(self, word: str) -> dict[str, float]:
        usuals = self._of_class(class_of(word))
        chances = usuals[0]
        for layer, (before, usual) in zip(self._layers, pairwise(usuals), strict=True):
            expected = {fate: chance * usual[kind_of(fate)] / before[kind_of(fate)] for fate, chance in chances.items()}
            chances = _updated(expected, self._counts(layer, word))
        return chances

    def _usual_chances(self, name: str) -> list[dict[str, float]]:
        """Of a class of words: before any layer, and after each."""
        counts = (layer.counts(name) for layer in self._layers)
        return list(accumulate(counts, _updated, initial=dict.fromkeys(KINDS, 0.01)))

    def _of_pair(self, pair: str) -> Lottery:
        """Two words heard as one."""
        return Lottery.of(_updated({}, self._layers[-1].counts(pair)) if self._remembering else {})

    def _unseen(self, word: str, kind: str) -> Lottery:
        """Words for `ONE_OTHER` or `TWO_OTHERS`; failing any of that kind, of the other."""
        found = self._mishearings(word)
        return Lottery.of({heard: weight for heard, weight in found.items() if kind_of(heard) == kind} or found)

    def _counts(self, layer: Habits, word: str) -> Mapping[str, int]:
        if self._remembering:
            return layer.counts(word)
        kinds: Counter[str] = Counter()
        for fate, count in layer.counts(word).items():
            kinds[kind_of(fate)] += count
        return kinds


def _updated(chances: Mapping[str, float], counts: Mapping[str, int]) -> dict[str, float]:
    sightings = sum(counts.values()) + PRIOR_SIGHTINGS
    fates = (fate for fate in {**chances, **counts} if fate != KEPT)
    return {fate: (counts.get(fate, 0) + PRIOR_SIGHTINGS * chances.get(fate, 0)) / sightings for fate in fates}
