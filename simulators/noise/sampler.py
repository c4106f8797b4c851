"""Spend a sentence's share of errors on its words."""

from bisect import bisect
from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from operator import eq
from typing import TypeAlias

from rapidfuzz.distance import Levenshtein

from simulators.noise.chance import error_counts
from simulators.noise.habits import JOINED_BY_ANOTHER, ONE_OTHER, TWO_OTHERS
from simulators.noise.outcomes import Lottery, Outcomes
from simulators.sentence import Words

Draw: TypeAlias = Callable[[], float]
Changes: TypeAlias = dict[int, Words]  # what each misheard word became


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
