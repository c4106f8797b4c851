"""From a sentence to its likeliest mishearings."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from heapq import merge
from itertools import islice
from math import exp
from operator import itemgetter
from typing import TypeAlias

import numpy as np

from cslt.phonetics.sound_alikes import SoundAlikes
from cslt.text.alignment import is_respelling
from simulators.edits import Edit, Sentence, apply
from simulators.error_model import Model
from simulators.methods.adaptation import correction
from simulators.methods.candidates import Knowledge
from simulators.vocabulary import Language
from simulators.word_errors import read_entries

SPARE = 1.25  # some sets of edits exclude each other, and some give the same words

Chain: TypeAlias = "tuple[Edit, Chain] | None"  # sets share their tails, so that time stays linear
Costed: TypeAlias = tuple[float, Chain]

KEPT = {1: 7, 2: 3}  # by the number of words
STEPS = 4  # to a factor of e; rounding gives every machine the same weights
LONGEST_WORD = 40  # letters
TEENS_AND_TENS = {f"1{digit}": f"{digit}0" for digit in range(3, 10)}

Weigh = Callable[[Sentence], tuple[list[Edit], np.ndarray]]


class Lexical:
    def __init__(self, model: Model, language: Language) -> None:
        self._knowledge = Knowledge.of(model.memory, model.matrix.costs, language)
        self._network, self._profile = model.network, model.profile

    def weigh(self, sentence: Sentence) -> tuple[list[Edit], np.ndarray]:
        """Every edit worth a thought, and the log odds that it happens."""
        profile = self._profile
        edits = self._knowledge.propose(sentence, *([profile.memory] if profile else []))
        hidden = self._network.hidden(self._knowledge.describe(sentence, edits))
        log_odds = self._network.log_odds(hidden)
        return edits, log_odds + (correction(profile, sentence, edits, hidden, log_odds) if profile else 0)

    def guess(self, sentence: Sentence, count: int, random: np.random.Generator) -> list[str]:
        """Nothing here is left to chance."""
        edits, log_odds = self.weigh(sentence)
        wanted = int(SPARE * count) + 5
        best = np.argsort(-log_odds, kind="stable")[: wanted + (log_odds > 0).sum()]
        ranked = likeliest(((edits[index], float(log_odds[index])) for index in best), wanted)
        return list(dict.fromkeys(apply(sentence.words, chosen) for _, chosen in ranked))[:count]


def likeliest(log_odds: Iterable[tuple[Edit, float]], count: int) -> list[tuple[float, list[Edit]]]:
    """Each set with its log odds against no error at all, the best first."""
    starting: defaultdict[int, list[tuple[Edit, float]]] = defaultdict(list)
    for edit, odds in log_odds:
        starting[edit.start].append((edit, odds))
    end = max((edit.stop for edits in starting.values() for edit, _ in edits), default=0) + 1
    best: dict[int, list[Costed]] = {end: [(0.0, None)]}  # among the edits from each position on
    for position in reversed(range(end)):
        options = [_prefixed(edit, odds, best[edit.stop + 1]) for edit, odds in starting[position]]
        rest = best[position + 1]
        best[position] = list(islice(merge(rest, *options, key=itemgetter(0)), count)) if options else rest
    return [(-cost, list(_unchained(chain))) for cost, chain in best[0]]


def _prefixed(edit: Edit, log_odds: float, rest: list[Costed]) -> Iterator[Costed]:
    return ((cost - log_odds, (edit, chain)) for cost, chain in rest)


def _unchained(chain: Chain) -> Iterator[Edit]:
    while chain:
        edit, chain = chain
        yield edit


def by_network(word: str, weigh: Weigh) -> str:
    """The default simulator's opinion of the word alone, as in "wild:0>well:3>well the:9"."""
    sentence = Sentence.of(word)
    edits, log_odds = weigh(sentence)
    found: dict[int, list[str]] = {count: [] for count in KEPT}
    order = np.argsort(-log_odds, kind="stable")
    for index in order:
        start, stop, heard = edits[index]
        is_wanted = len(heard) in KEPT and len(found[len(heard)]) < KEPT[len(heard)]
        if is_wanted and stop - start == len(sentence.words) and not is_respelling(sentence.words, heard):
            found[len(heard)].append(f"{' '.join(heard)}:{round(STEPS * float(log_odds[order[0]] - log_odds[index]))}")
    return ">".join(entry for entries in found.values() for entry in entries)


def weights(entries: str) -> dict[str, float]:
    return {heard: exp(-steps / STEPS) for heard, steps in read_entries(entries).items()}


def by_sound(word: str, sound_alikes: SoundAlikes) -> Mapping[str, float]:
    """For a word that the network was not asked about beforehand: asking it now would take ten times as long."""
    said = tuple(word[:LONGEST_WORD].split())
    matches = sorted((m.cost, m.words) for m in sound_alikes.search(said) if m.stop - m.start == len(said))
    found: dict[str, float] = {}
    for count, kept in KEPT.items():
        wrong = ((cost, heard) for cost, heard in matches if len(heard) == count and not is_respelling(said, heard))
        for cost, heard in islice(wrong, kept):
            found.setdefault(" ".join(heard), exp(-round(STEPS * cost) / STEPS))
    return found


def by_rank(word: str, guesses: list[str]) -> Mapping[str, float]:
    said = tuple(word.split())
    wrong = (
        guess for guess in guesses if 0 < len(guess.split()) <= 2 and not is_respelling(said, tuple(guess.split()))
    )
    return {guess: 1 / rank for rank, guess in enumerate(wrong, 1)}


def of_digits(number: str) -> Mapping[str, float]:
    return {other: weight for other, weight in _other_numbers(number) if not is_respelling((number,), (other,))}


def _other_numbers(number: str) -> Iterator[tuple[str, float]]:
    for digit in list(re.finditer(r"[0-9]", number))[-4:]:
        for other in "123456789":
            yield f"{number[: digit.start()]}{other}{number[digit.end() :]}", 0.1
    for teen, ten in TEENS_AND_TENS.items():
        for said, heard in ((teen, ten), (ten, teen)):
            yield re.sub(rf"{said}(?![0-9])", heard, number, count=1), 3
