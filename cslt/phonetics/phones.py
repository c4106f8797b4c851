"""Strings of phones, and what it costs to turn one into another."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from numba import njit

from cslt.phonetics.lexicon import PHONES, Pronunciation, lexicon
from cslt.phonetics.pronunciation import pronunciations, spoken_words

Phones: TypeAlias = bytes  # each phone's number
Costs: TypeAlias = np.ndarray  # by the number of the phone said, then of the one heard

NOTHING = 0  # stands opposite a phone that was dropped or added
NUMBERS = {phone: number for number, phone in enumerate(PHONES, 1)}
SYMBOLS = len(PHONES) + 1

# Each row is an articulatory feature, and each cell the phones that share one value of it.
ARTICULATION = (
    "P T K CH F TH S SH HH | B D G JH V DH Z ZH M N NG L R W Y",
    "P B T D K G | CH JH | F V TH DH S Z SH ZH HH | M N NG | L R W Y",
    "P B M F V W | TH DH T D N S Z L | CH JH SH ZH R Y | K G NG HH",
    "IY IH UW UH | EY EH AH ER OW OY | AE AA AO AW AY",
    "IY IH EY EH AE | AH ER AY AW | UW UH OW OY AO AA",
    "IH EH AE AH UH | IY UW AA AO ER | EY OW OY AW AY",
)
SEMIVOWELS = (("R", "ER"), ("W", "UW"), ("Y", "IY"))


def encode(pronunciation: Pronunciation) -> Phones:
    return bytes(map(NUMBERS.__getitem__, pronunciation.split()))


def encode_all(pronounced: Iterable[Pronunciation]) -> list[Phones]:
    """As `encode` for each, in a third of the time."""
    numbers = NUMBERS | {"|": NOTHING}
    return bytes(map(numbers.__getitem__, " | ".join([*pronounced, ""]).split())).split(bytes([NOTHING]))[:-1]


def decode(phones: Phones) -> Pronunciation:
    return " ".join(PHONES[number - 1] for number in phones)


@lru_cache(maxsize=100_000)
def phones_of(text: str) -> Phones:
    """The usual way to say it. A word in another script has no phones."""
    if text.isalpha() and (known := lexicon().get(text)):
        return encode(known[0])
    return b"".join(encode(pronunciations(word)[0]) for word in spoken_words(text))


def pack(strings: Sequence[Phones]) -> tuple[np.ndarray, np.ndarray]:
    """The strings end to end, and the bounds of each."""
    return as_array(b"".join(strings)), np.fromiter(accumulate(map(len, strings), initial=0), np.int64)


def as_array(phones: Phones) -> np.ndarray:
    return np.frombuffer(phones, np.uint8)


def distances(said: Sequence[Phones], heard: Sequence[Phones], costs: Costs) -> np.ndarray:
    """The cheapest way from each string to the one beside it."""
    return np.asarray(_distances(*pack(said), *pack(heard), costs))


def align_phones(said: Phones, heard: Phones) -> list[Phones]:
    """What became of each phone said, by phonetic distance: none, one or several."""
    costs = phonetic_costs()
    table = _cost_table(as_array(said), as_array(heard), costs)
    outcomes, column = [], len(heard)
    for row in range(len(said), 0, -1):
        stop, phone = column, said[row - 1]
        while table[row, column] != table[row - 1, column] + costs[phone, NOTHING]:
            column -= 1
            if table[row, column + 1] == table[row - 1, column] + costs[phone, heard[column]]:
                break
        outcomes.append(heard[column if row > 1 else 0 : stop])
    return outcomes[::-1]


@cache
def phonetic_costs() -> Costs:
    """One for each feature that differs, so a vowel is 6 from a consonant. Dropping or adding a phone costs 2.5."""
    values = np.zeros((SYMBOLS, len(ARTICULATION)))
    for feature, row in enumerate(ARTICULATION):
        for value, phones in enumerate(row.split("|"), 1):
            values[list(encode(phones)), feature] = value
    costs = np.maximum((values[:, None] != values).sum(axis=2), 0.5).astype(np.float32)
    for consonant, vowel in SEMIVOWELS:
        costs[NUMBERS[consonant], NUMBERS[vowel]] = costs[NUMBERS[vowel], NUMBERS[consonant]] = 1
    costs[NOTHING] = costs[:, NOTHING] = 2.5
    np.fill_diagonal(costs, 0)
    return np.asarray(costs)


@njit(cache=True, inline="always")
def extend(before: np.ndarray, after: np.ndarray, said: np.ndarray, heard: int, costs: Costs) -> float:
    """Given the cost of each prefix of `said`, fill in its cost with one more phone heard. Returns the least."""
    added = costs[NOTHING, heard]
    least = after[0] = before[0] + added
    for index in range(len(said)):
        phone = said[index]
        after[index + 1] = min(
            before[index] + costs[phone, heard], before[index + 1] + added, after[index] + costs[phone, NOTHING]
        )
        least = min(least, after[index + 1])
    return least  # type: ignore[no-any-return]


@njit(cache=True)
def start_table(said: np.ndarray, rows: int, costs: Costs) -> np.ndarray:
    """A row for each number of phones heard, the first filled in."""
    table = np.zeros((rows + 1, len(said) + 1), np.float32)
    for index in range(len(said)):
        table[0, index + 1] = table[0, index] + costs[said[index], NOTHING]
    return table


@njit(cache=True)
def _cost_table(said: np.ndarray, heard: np.ndarray, costs: Costs) -> np.ndarray:
    table: np.ndarray = start_table(said, len(heard), costs)
    for index in range(len(heard)):
        extend(table[index], table[index + 1], said, heard[index], costs)
    return table.T


@njit(cache=True)
def _distances(
    said: np.ndarray, said_bounds: np.ndarray, heard: np.ndarray, heard_bounds: np.ndarray, costs: Costs
) -> np.ndarray:
    result = np.empty(len(said_bounds) - 1, np.float32)
    for i in range(len(result)):
        one, other = said[said_bounds[i] : said_bounds[i + 1]], heard[heard_bounds[i] : heard_bounds[i + 1]]
        result[i] = _cost_table(one, other, costs)[-1, -1]
    return result
