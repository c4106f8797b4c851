"""From a sentence to its likeliest mishearings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from heapq import merge
from itertools import islice
from math import exp
from operator import itemgetter
from typing import TypeAlias

import numpy as np

from cslt.text.alignment import is_respelling
from simulators.edits import Edit, Sentence, apply
from simulators.methods import Method
from simulators.methods.adaptation import correction
from simulators.methods.candidates import Knowledge
from simulators.word_errors import read_entries

SPARE = 1.25  # some sets of edits exclude each other, and some give the same words

Chain: TypeAlias = "tuple[Edit, Chain] | None"  # sets share their tails, so that time stays linear
Costed: TypeAlias = tuple[float, Chain]

KEPT = {1: 7, 2: 3}  # by the number of words
STEPS = 4  # to a factor of e; rounding gives every machine the same weights
LONGEST_WORD = 40  # letters


class Lexical(Method):
    uses_observed_substitutes = True

    def weigh(self, sentence: Sentence) -> tuple[list[Edit], np.ndarray]:
        """Every edit worth a thought, and the log odds that it happens."""
        network, profile = self.model.network, self.model.profile
        edits = self._knowledge.propose(sentence, *([profile.memory] if profile else []))
        hidden = network.hidden(self._knowledge.describe(sentence, edits))
        log_odds = network.log_odds(hidden)
        return edits, log_odds + (correction(profile, sentence, edits, hidden, log_odds) if profile else 0)

    def guess(self, sentence: Sentence, count: int, random: np.random.Generator) -> list[str]:
        """Nothing here is left to chance."""
        edits, log_odds = self.weigh(sentence)
        wanted = int(SPARE * count) + 5
        best = np.argsort(-log_odds, kind="stable")[: wanted + (log_odds > 0).sum()]
        ranked = likeliest(((edits[index], float(log_odds[index])) for index in best), wanted)
        return list(dict.fromkeys(apply(sentence.words, chosen) for _, chosen in ranked))[:count]

    def substitutes(self, word: str) -> Mapping[str, float]:
        """Precomputed for common words. Others get their sound-alikes, as the network would take ten times as long."""
        if self.language.is_common and word in self.model.mishearings:
            entries = read_entries(self.model.mishearings[word])
            return {heard: exp(-steps / STEPS) for heard, steps in entries.items()}
        said = tuple(word[:LONGEST_WORD].split())
        search = self._knowledge.sound_alikes.search
        matches = sorted((m.cost, m.words) for m in search(said) if m.stop - m.start == len(said))
        found: dict[str, float] = {}
        for count, kept in KEPT.items():
            wrong = ((cost, heard) for cost, heard in matches if len(heard) == count and not is_respelling(said, heard))
            for cost, heard in islice(wrong, kept):
                found.setdefault(" ".join(heard), exp(-round(STEPS * cost) / STEPS))
        return found

    def precompute_substitutes(self, word: str) -> str:
        """The network's best substitutes for the word alone, with their costs, as saved: "wild:0>well:3>well the:9"."""
        sentence = Sentence.of(word)
        edits, log_odds = self.weigh(sentence)
        found: dict[int, list[str]] = {count: [] for count in KEPT}
        order = np.argsort(-log_odds, kind="stable")
        for index in order:
            start, stop, heard = edits[index]
            is_wanted = len(heard) in KEPT and len(found[len(heard)]) < KEPT[len(heard)]
            if is_wanted and stop - start == len(sentence.words) and not is_respelling(sentence.words, heard):
                cost = round(STEPS * float(log_odds[order[0]] - log_odds[index]))
                found[len(heard)].append(f"{' '.join(heard)}:{cost}")
        return ">".join(entry for entries in found.values() for entry in entries)

    @cached_property
    def _knowledge(self) -> Knowledge:
        return Knowledge.of(self.model.memory, self.model.matrix.costs, self.language)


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
