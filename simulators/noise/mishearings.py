"""What a word that no recogniser was seen to mishear might be heard as."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from math import exp

import numpy as np

from cslt.phonetics.sound_alikes import SoundAlikes
from cslt.text.alignment import is_respelling
from simulators.noise.habits import read_entries
from simulators.sentence import Edit, Sentence

KEPT = {1: 7, 2: 3}  # by the number of words
STEPS = 4  # to a factor of e; rounding gives every machine the same weights
LONGEST_WORD = 40  # letters
TEENS_AND_TENS = {f"1{digit}": f"{digit}0" for digit in range(3, 10)}

Weigh = Callable[[Sentence], tuple[list[Edit], np.ndarray]]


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
