"""The default method: score candidate edits with a network, and list the likeliest sets of them."""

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
from simulators.methods.candidates import EditProposer
from simulators.word_errors import read_entries

OVERGENERATION = 1.25  # extra edits and sets are ranked, since some conflict and some give the same text

Chain: TypeAlias = "tuple[Edit, Chain] | None"  # a linked list: sets share their tails, so time stays linear
Costed: TypeAlias = tuple[float, Chain]

SUBSTITUTES = {1: 7, 2: 3}  # how many to keep of one word, and of two
STEPS = 4  # costs are rounded to 1 / STEPS nats, so that every machine gets the same weights
LONGEST_WORD = 40  # letters


class LexicalMethod(Method):
    uses_observed_substitutes = True

    def score_edits(self, sentence: Sentence) -> tuple[list[Edit], np.ndarray]:
        """The candidate edits, and the log odds of each."""
        network, profile = self.model.network, self.model.profile
        edits = self._proposer.propose(sentence, *([profile.error_table] if profile else []))
        hidden = network.hidden(self._proposer.extract_features(sentence, edits))
        log_odds = network.log_odds(hidden)
        return edits, log_odds + (correction(profile, sentence, edits, hidden, log_odds) if profile else 0)

    def guess(self, sentence: Sentence, count: int, random: np.random.Generator) -> list[str]:
        """The search is deterministic: `random` is not used."""
        edits, log_odds = self.score_edits(sentence)
        wanted = int(OVERGENERATION * count) + 5
        best = np.argsort(-log_odds, kind="stable")[: wanted + (log_odds > 0).sum()]
        ranked = n_best_edit_sets(((edits[index], float(log_odds[index])) for index in best), wanted)
        return list(dict.fromkeys(apply(sentence.words, chosen) for _, chosen in ranked))[:count]

    def substitutes(self, word: str) -> Mapping[str, float]:
        """Precomputed for common words. Others get their sound-alikes, as the network would take ten times as long."""
        if self.vocabulary.is_default and word in self.model.substitutes:
            entries = read_entries(self.model.substitutes[word])
            return {heard: exp(-steps / STEPS) for heard, steps in entries.items()}
        said = tuple(word[:LONGEST_WORD].split())
        search = self._proposer.sound_alikes.search
        matches = sorted((m.cost, m.words) for m in search(said) if m.stop - m.start == len(said))
        found: dict[str, float] = {}
        for count, kept in SUBSTITUTES.items():
            wrong = ((cost, heard) for cost, heard in matches if len(heard) == count and not is_respelling(said, heard))
            for cost, heard in islice(wrong, kept):
                found.setdefault(" ".join(heard), exp(-round(STEPS * cost) / STEPS))
        return found

    def precompute_substitutes(self, word: str) -> str:
        """The network's best substitutes for the word alone, with their costs, as saved: "wild:0>well:3>well the:9"."""
        sentence = Sentence.of(word)
        edits, log_odds = self.score_edits(sentence)
        found: dict[int, list[str]] = {count: [] for count in SUBSTITUTES}
        order = np.argsort(-log_odds, kind="stable")
        for index in order:
            start, stop, heard = edits[index]
            is_wanted = len(heard) in SUBSTITUTES and len(found[len(heard)]) < SUBSTITUTES[len(heard)]
            if is_wanted and stop - start == len(sentence.words) and not is_respelling(sentence.words, heard):
                cost = round(STEPS * float(log_odds[order[0]] - log_odds[index]))
                found[len(heard)].append(f"{' '.join(heard)}:{cost}")
        return ">".join(entry for entries in found.values() for entry in entries)

    @cached_property
    def _proposer(self) -> EditProposer:
        return EditProposer.of(self.model.error_table, self.model.matrix.costs, self.vocabulary)


def n_best_edit_sets(log_odds: Iterable[tuple[Edit, float]], count: int) -> list[tuple[float, list[Edit]]]:
    """The best `count` sets of edits, each with its log odds against no error at all.

    Edits with a word between them are independent; those that touch or overlap exclude each other.
    """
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
