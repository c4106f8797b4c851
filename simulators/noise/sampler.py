"""Draw a sentence's errors: how many, on which words, and what those words become."""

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
    CORRECT,
    DELETED,
    INSERTION,
    KINDS,
    ONE_SUBSTITUTE,
    REPEATED,
    TWO_SUBSTITUTES,
    WordErrorStats,
    class_of,
    kind_of,
)

PRIOR_COUNT = 25  # the prior counts as this many occurrences of a word
CACHED = 50_000  # words; a corpus soon fills the caches, and its memory then stays flat
TEENS_AND_TENS = {f"1{digit}": f"{digit}0" for digit in range(3, 10)}

Probabilities: TypeAlias = dict[str, float]  # by outcome
Substitutes: TypeAlias = Callable[[str], Mapping[str, float]]  # what a word may be heard as, with weights

Draw: TypeAlias = Callable[[], float]
Changes: TypeAlias = dict[int, Words]  # what each misheard word became

UINT32_RANGE = 2**32
_unpack = Struct("<16I").unpack


class Categorical(NamedTuple):
    """A distribution over strings. Its weights need not sum to 1."""

    outcomes: tuple[str, ...]
    cumulative: tuple[float, ...]  # running totals of their weights

    @classmethod
    def of(cls, weights: Mapping[str, float]) -> "Categorical":
        return cls(tuple(weights), tuple(accumulate(weights.values())))

    @property
    def total(self) -> float:
        return self.cumulative[-1] if self.cumulative else 0


class ErrorDistributions:
    """Cached error distributions for words and pairs of words.

    `layers` go from the general model's statistics to a profile's. Without `use_observed`, they give only the kind
    of each error, and `substitutes` gives all the words.
    """

    def __init__(self, layers: Sequence[WordErrorStats], substitutes: Substitutes, use_observed: bool) -> None:
        last = layers[-1]
        self.burst_probability, self.concentration = last.burst_probability, last.concentration
        self.insertions = Categorical.of(last.insertions or layers[0].insertions)
        self.merge_pairs = {key for key in last.outcomes if " " in key and key[0] != "("}
        # No cache refers to `self`: a cycle would keep the model alive after its simulator has gone.
        of_class = cache(partial(_class_probabilities, layers))
        probabilities = partial(_word_probabilities, layers, of_class, use_observed)
        cached = lru_cache(CACHED)
        self.of_word = of_word = cached(lambda word: Categorical.of(probabilities(word)))
        self.error_rate = cached(lambda word: of_word(word).total)
        self.of_pair = cached(lambda pair: Categorical.of(_updated({}, last.counts(pair)) if use_observed else {}))
        self.substitutes_of = cached(partial(_substitutes_of_kind, substitutes))
        self.repeat_deletion = probabilities(REPEATED)[DELETED]


def _class_probabilities(layers: Sequence[WordErrorStats], name: str) -> list[Probabilities]:
    """The probability of each kind of error for a class of words: before any layer, and after each."""
    return list(accumulate((layer.counts(name) for layer in layers), _updated, initial=dict.fromkeys(KINDS, 0.01)))


def _word_probabilities(
    layers: Sequence[WordErrorStats], of_class: Callable[[str], list[Probabilities]], use_observed: bool, word: str
) -> Probabilities:
    """Each layer scales the estimate as it scales the word's class, then updates it with the word's own counts."""
    by_layer = of_class(class_of(word))
    estimate = by_layer[0]
    for layer, (before, after) in zip(layers, pairwise(by_layer), strict=True):
        prior = {outcome: p * after[kind_of(outcome)] / before[kind_of(outcome)] for outcome, p in estimate.items()}
        estimate = _updated(prior, layer.counts(word) if use_observed else _by_kind(layer.counts(word)))
    return estimate


def _by_kind(counts: Mapping[str, int]) -> Counter[str]:
    kinds: Counter[str] = Counter()
    for outcome, count in counts.items():
        kinds[kind_of(outcome)] += count
    return kinds


def _substitutes_of_kind(substitutes: Substitutes, word: str, kind: str) -> Categorical:
    """Substitutes of one word or of two, as `kind` asks. If there are none of that kind, those of the other."""
    found = _misheard_numbers(word) if any(map(str.isdigit, word)) else substitutes(word)
    return Categorical.of({heard: weight for heard, weight in found.items() if kind_of(heard) == kind} or found)


def _misheard_numbers(number: str) -> Mapping[str, float]:
    return {other: weight for other, weight in _other_numbers(number) if not is_respelling((number,), (other,))}


def _other_numbers(number: str) -> Iterator[tuple[str, float]]:
    for digit in list(re.finditer(r"[0-9]", number))[-4:]:
        for other in "123456789":
            yield f"{number[: digit.start()]}{other}{number[digit.end() :]}", 0.1
    for teen, ten in TEENS_AND_TENS.items():
        for said, heard in ((teen, ten), (ten, teen)):
            yield re.sub(rf"{said}(?![0-9])", heard, number, count=1), 3


def _updated(prior: Mapping[str, float], counts: Mapping[str, int]) -> dict[str, float]:
    """The posterior mean of each error's probability, under a Dirichlet prior."""
    occurrences = sum(counts.values()) + PRIOR_COUNT
    outcomes = (outcome for outcome in {**prior, **counts} if outcome != CORRECT)
    return {
        outcome: (counts.get(outcome, 0) + PRIOR_COUNT * prior.get(outcome, 0)) / occurrences for outcome in outcomes
    }


def mishear(
    said: Sequence[Words], rate: float, distributions: ErrorDistributions, draw: Draw
) -> tuple[Changes, int, int]:
    """Draw errors for words given as tokens. Returns the changes, the number of tokens and the edit distance."""
    words = sum(map(len, said))
    changes: Changes = {}
    if any(map(eq, said, said[1:])):
        # Recognisers delete repeated words even in easy sentences, so those errors are drawn first.
        repeats = [position for position, word in enumerate(said[:-1]) if word == said[position + 1] and len(word) == 1]
        probability = min(distributions.repeat_deletion, rate * words / max(len(repeats), 1))
        changes = {position: () for position in repeats if draw() < probability}
        rate -= probability * len(repeats) / words
    wanted = bisect(beta_binomial_cdf(words, rate, distributions.concentration), draw())
    errors = _place_errors(said, changes, wanted + len(changes), distributions, draw) if wanted else len(changes)
    return changes, words, errors


def _place_errors(
    said: Sequence[Words], changes: Changes, wanted: int, distributions: ErrorDistributions, draw: Draw
) -> int:
    """Add to `changes` until there are about `wanted` word errors. Returns their number."""
    keys = list(map(" ".join, said))
    error_rates = list(map(distributions.error_rate, keys))
    heard, tokens, made, position = list(said), tuple(chain(*said)), len(changes), len(said)
    for dropped in changes:
        heard[dropped], error_rates[dropped] = (), 0

    for _ in range(3 * wanted + 3):  # some draws are rejected
        continues_burst = (
            position + 1 < len(said) and error_rates[position + 1] and draw() < distributions.burst_probability
        )
        position = position + 1 if continues_burst else _pick(list(accumulate(error_rates)), draw)
        if position == len(said):
            break
        change = _change(position, said[position], keys, distributions, draw)
        trial = heard.copy()
        for index, words in change.items():
            trial[index] = words
        total = Levenshtein.distance(tokens, tuple(chain(*trial)))
        if total <= made or not any(trial) or not changes.keys().isdisjoint(change):
            continue
        # A change that overshoots is accepted with the probability that keeps the mean rate unbiased.
        if total > wanted and draw() * (total - made) > wanted - made:
            break
        heard, made = trial, total
        changes |= change
        if made >= wanted:
            break
        for position in change:
            error_rates[position] = 0
    return made


def _change(position: int, said: Words, keys: list[str], distributions: ErrorDistributions, draw: Draw) -> Changes:
    distribution = distributions.of_word(keys[position])
    if position + 1 < len(keys) and (pair := f"{keys[position]} {keys[position + 1]}") in distributions.merge_pairs:
        merges = distributions.of_pair(pair)
        if draw() * max(distribution.total, merges.total) < merges.total:
            return {position: (_draw_from(merges, draw),), position + 1: ()}
    outcome = _draw_from(distribution, draw)
    if outcome == INSERTION:
        return {position: (*said, _draw_from(distributions.insertions, draw))}
    if outcome in (ONE_SUBSTITUTE, TWO_SUBSTITUTES):
        outcome = _draw_from(distributions.substitutes_of(keys[position], outcome), draw)
    return {position: tuple(outcome.split())}


def _draw_from(distribution: Categorical, draw: Draw) -> str:
    """An empty distribution gives "", which deletes the word."""
    return distribution.outcomes[_pick(distribution.cumulative, draw)] if distribution.outcomes else ""


def _pick(cumulative: Sequence[float], draw: Draw) -> int:
    return bisect(cumulative, draw() * cumulative[-1])


def draws(key: bytes) -> Iterator[float]:
    """Uniform numbers in [0, 1) that depend on the key alone. Seeding `random` would take most of a line's time."""
    while True:
        key = blake2b(key).digest()
        for number in _unpack(key):
            yield number / UINT32_RANGE


@lru_cache(maxsize=2000)
def beta_binomial_cdf(words: int, rate: float, concentration: float) -> tuple[float, ...]:
    """The probabilities of at most 0, 1, 2... errors. It is overdispersed: some sentences are hard, others clean."""
    if rate < 1 / UINT32_RANGE:
        return ()
    wrong, right = rate * concentration, (1 - rate) * concentration
    common = lgamma(words + 1) - lgamma(words + concentration) + lgamma(concentration) - lgamma(wrong) - lgamma(right)
    return tuple(
        accumulate(
            exp(common + lgamma(k + wrong) - lgamma(k + 1) + lgamma(words - k + right) - lgamma(words - k + 1))
            for k in range(words)
        )
    )
