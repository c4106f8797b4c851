"""The likeliest sets of edits. Edits that leave a word between them are independent; others exclude each other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import islice
from operator import itemgetter
from typing import TypeAlias

from simulators.sentence import Edit

Chain: TypeAlias = "tuple[Edit, Chain] | None"  # sets share their tails, so that time stays linear
Costed: TypeAlias = tuple[float, Chain]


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
