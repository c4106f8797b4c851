"""For one word: how prone it is to error, and what it then becomes."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from hashlib import blake2b
from itertools import accumulate, chain, pairwise
from math import exp, lgamma
from operator import eq
from struct import Struct
from typing import NamedTuple, TypeAlias

from rapidfuzz.distance import Levenshtein

from cslt.text.alignment import is_respelling
from simulators.edits import Words
from simulators.word_errors import (
    DROPPED,
    JOINED_BY_ANOTHER,
    KEPT,
    KINDS,
    ONE_OTHER,
    REPEATED,
    TWO_OTHERS,
    Habits,
    class_of,
    kind_of,
)

PRIOR_SIGHTINGS = 25  # of a word, for which what was expected of it counts
CACHED = 50_000  # words; a corpus soon fills the caches, and its memory then stays flat
TEENS_AND_TENS = {f"1{digit}": f"{digit}0" for digit in range(3, 10)}

Probabilities: TypeAlias = dict[str, float]  # by outcome
Mishearings: TypeAlias = Callable[[str], Mapping[str, float]]  # what a word might be heard as, with weights

Draw: TypeAlias = Callable[[], float]
Changes: TypeAlias = dict[int, Words]  # what each misheard word became

WHOLE = 2**32
_unpack = Struct("<16I").unpack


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
    """Cached error distributions for words and pairs of words.

    `layers` go from the general model's statistics to a profile's. Without `use_observed`, they give only the kind
    of each error, and `substitutes` gives all the words.
    """

    def __init__(self, layers: Sequence[Habits], substitutes: Mishearings, use_observed: bool) -> None:
        last = layers[-1]
        self.run_on, self.evenness = last.run_on, last.evenness
        self.added = Lottery.of(last.added or layers[0].added)
        self.merging = {key for key in last.outcomes if " " in key and key[0] != "("}
        # No cache refers to `self`: a cycle would keep the model alive after its simulator has gone.
        of_class = cache(partial(_class_probabilities, layers))
        probabilities = partial(_word_probabilities, layers, of_class, use_observed)
        cached = lru_cache(CACHED)
        self.of_word = of_word = cached(lambda word: Lottery.of(probabilities(word)))
        self.risk = cached(lambda word: of_word(word).total)
        self.of_pair = cached(lambda pair: Lottery.of(_updated({}, last.counts(pair)) if use_observed else {}))
        self.unseen = cached(partial(_substitutes_of_kind, substitutes))
        self.tidying = probabilities(REPEATED)[DROPPED]


def _class_probabilities(layers: Sequence[Habits], name: str) -> list[Probabilities]:
    """The probability of each kind of error for a class of words: before any layer, and after each."""
    return list(accumulate((layer.counts(name) for layer in layers), _updated, initial=dict.fromkeys(KINDS, 0.01)))


def _word_probabilities(
    layers: Sequence[Habits], of_class: Callable[[str], list[Probabilities]], use_observed: bool, word: str
) -> Probabilities:
    """Each layer scales the estimate as it scales the word's class, then updates it with the word's own counts."""
    by_layer = of_class(class_of(word))
    estimate = by_layer[0]
    for layer, (before, after) in zip(layers, pairwise(by_layer), strict=True):
        prior = {fate: p * after[kind_of(fate)] / before[kind_of(fate)] for fate, p in estimate.items()}
        estimate = _updated(prior, layer.counts(word) if use_observed else _by_kind(layer.counts(word)))
    return estimate


def _by_kind(counts: Mapping[str, int]) -> Counter[str]:
    kinds: Counter[str] = Counter()
    for fate, count in counts.items():
        kinds[kind_of(fate)] += count
    return kinds


def _substitutes_of_kind(substitutes: Mishearings, word: str, kind: str) -> Lottery:
    """Substitutes of one word or of two, as `kind` asks. If there are none of that kind, those of the other."""
    found = _misheard_numbers(word) if any(map(str.isdigit, word)) else substitutes(word)
    return Lottery.of({heard: weight for heard, weight in found.items() if kind_of(heard) == kind} or found)


def _misheard_numbers(number: str) -> Mapping[str, float]:
    return {other: weight for other, weight in _other_numbers(number) if not is_respelling((number,), (other,))}


def _other_numbers(number: str) -> Iterator[tuple[str, float]]:
    for digit in list(re.finditer(r"[0-9]", number))[-4:]:
        for other in "123456789":
            yield f"{number[: digit.start()]}{other}{number[digit.end() :]}", 0.1
    for teen, ten in TEENS_AND_TENS.items():
        for said, heard in ((teen, ten), (ten, teen)):
            yield re.sub(rf"{said}(?![0-9])", heard, number, count=1), 3


def _updated(chances: Mapping[str, float], counts: Mapping[str, int]) -> dict[str, float]:
    sightings = sum(counts.values()) + PRIOR_SIGHTINGS
    fates = (fate for fate in {**chances, **counts} if fate != KEPT)
    return {fate: (counts.get(fate, 0) + PRIOR_SIGHTINGS * chances.get(fate, 0)) / sightings for fate in fates}


def mishear(said: Sequence[Words], rate: float, outcomes: Outcomes, draw: Draw) -> tuple[Changes, int, int]:
    """Given each word's tokens: the changes, the number of tokens, and the word errors that the changes come to."""
    words = sum(map(len, said))
    changes: Changes = {}
    if any(map(eq, said, said[1:])):
        # A stammer is tidied away however easy the rest is, so it takes its share first.
        repeats = [place for place, word in enumerate(said[:-1]) if word == said[place + 1] and len(word) == 1]
        chance = min(outcomes.tidying, rate * words / max(len(repeats), 1))
        changes = {place: () for place in repeats if draw() < chance}
        rate -= chance * len(repeats) / words
    wanted = bisect(error_counts(words, rate, outcomes.evenness), draw())
    errors = _spend(said, changes, wanted + len(changes), outcomes, draw) if wanted else len(changes)
    return changes, words, errors


def _spend(said: Sequence[Words], changes: Changes, wanted: int, outcomes: Outcomes, draw: Draw) -> int:
    """Adds to `changes`, and returns the errors made."""
    keys = list(map(" ".join, said))
    risks = list(map(outcomes.risk, keys))
    heard, tokens, made, place = list(said), tuple(chain(*said)), len(changes), len(said)
    for dropped in changes:
        heard[dropped], risks[dropped] = (), 0

    for _ in range(3 * wanted + 3):  # some draws come to nothing
        is_running_on = place + 1 < len(said) and risks[place + 1] and draw() < outcomes.run_on
        place = place + 1 if is_running_on else _pick(list(accumulate(risks)), draw)
        if place == len(said):
            break
        change = _change(place, said[place], keys, outcomes, draw)
        trial = heard.copy()
        for index, words in change.items():
            trial[index] = words
        total = Levenshtein.distance(tokens, tuple(chain(*trial)))
        if total <= made or not any(trial) or not changes.keys().isdisjoint(change):
            continue
        # A change that overshoots is taken just often enough to leave the average right.
        if total > wanted and draw() * (total - made) > wanted - made:
            break
        heard, made = trial, total
        changes |= change
        if made >= wanted:
            break
        for place in change:
            risks[place] = 0
    return made


def _change(place: int, said: Words, keys: list[str], outcomes: Outcomes, draw: Draw) -> Changes:
    lottery = outcomes.of_word(keys[place])
    if place + 1 < len(keys) and (pair := f"{keys[place]} {keys[place + 1]}") in outcomes.merging:
        merges = outcomes.of_pair(pair)
        if draw() * max(lottery.total, merges.total) < merges.total:
            return {place: (_draw_from(merges, draw),), place + 1: ()}
    fate = _draw_from(lottery, draw)
    if fate == JOINED_BY_ANOTHER:
        return {place: (*said, _draw_from(outcomes.added, draw))}
    if fate in (ONE_OTHER, TWO_OTHERS):
        fate = _draw_from(outcomes.unseen(keys[place], fate), draw)
    return {place: tuple(fate.split())}


def _draw_from(lottery: Lottery, draw: Draw) -> str:
    """An empty lottery drops the word."""
    return lottery.prizes[_pick(lottery.bounds, draw)] if lottery.prizes else ""


def _pick(bounds: Sequence[float], draw: Draw) -> int:
    return bisect(bounds, draw() * bounds[-1])


def draws(key: bytes) -> Iterator[float]:
    """Uniform in [0, 1). Seeding Python's own generator would take longer than all the rest of a line."""
    while True:
        key = blake2b(key).digest()
        for number in _unpack(key):
            yield number / WHOLE


@lru_cache(maxsize=2000)
def error_counts(words: int, rate: float, evenness: float) -> tuple[float, ...]:
    """The beta-binomial's chances of at most 0, 1, 2... errors: some sentences are hard, and others stay clean."""
    if rate < 1 / WHOLE:
        return ()
    wrong, right = rate * evenness, (1 - rate) * evenness
    common = lgamma(words + 1) - lgamma(words + evenness) + lgamma(evenness) - lgamma(wrong) - lgamma(right)
    return tuple(
        accumulate(
            exp(common + lgamma(k + wrong) - lgamma(k + 1) + lgamma(words - k + right) - lgamma(words - k + 1))
            for k in range(words)
        )
    )
