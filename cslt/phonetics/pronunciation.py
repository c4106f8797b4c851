"""How any token is pronounced: from the lexicon, as a number, or by grapheme-to-phoneme (G2P) conversion."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import inf, log
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cslt._internal.model_file import ModelFile
from cslt.languages.english import say_numbers
from cslt.phonetics.lexicon import Pronunciation, lexicon
from cslt.text.tokens import tokenise

KIND = "g2p"
SHIPPED = Path(__file__).parent.parent / "weights/g2p.safetensors"
LETTERS = " '" + ascii_lowercase
REACH = 4

Spelling = tuple[tuple[str, Pronunciation], ...]  # "box": (b, B), (o, AA), (x, K S)
Costs = Mapping[tuple[str, Pronunciation], float]

ROUNDS, SAMPLE = 4, 5_000
UNSEEN = (6.0, 12.0, 18.0)  # the cost of a new pairing with none, one or two phones


def spoken_words(text: str) -> list[str]:
    """Lower-case words in plain letters, with numbers written out. Words in other scripts are dropped."""
    words = (word for token in tokenise(text) for word in say_numbers(token))
    plain = ("".join(letter for letter in unicodedata.normalize("NFKD", word) if letter in LETTERS) for word in words)
    return [word for word in plain if word.strip("'")]


@lru_cache(maxsize=50_000)
def pronunciations(word: str) -> tuple[Pronunciation, ...]:
    """For one of `spoken_words`. An unknown word may also be initials, so a short one can be spelled out."""
    if known := lexicon().get(word):
        return known
    spelled = " ".join(lexicon()[letter][-1] for letter in word.replace("'", ""))
    guessed = shipped_g2p().pronounce(word)
    return (guessed, spelled) if guessed and len(word) <= 6 and guessed != spelled else (guessed or spelled,)


@dataclass(frozen=True)
class GraphemeToPhoneme:
    sounds: Sequence[Pronunciation]  # what one letter can stand for
    arrays: dict[str, np.ndarray]

    def pronounce(self, word: str) -> Pronunciation:
        """`word` holds only `LETTERS`."""
        hidden = (self.arrays["hidden"][windows(word)].sum(axis=1) + self.arrays["hidden_bias"]).clip(0)
        best = (np.einsum("lh,hs->ls", hidden, self.arrays["output"]) + self.arrays["output_bias"]).argmax(axis=1)
        return " ".join(filter(None, (self.sounds[index] for index in best)))


@cache
def shipped_g2p() -> GraphemeToPhoneme:
    file = ModelFile.read(SHIPPED, KIND)
    return GraphemeToPhoneme(
        file.facts["sounds"], {name: array.astype(np.float32) for name, array in file.arrays.items()}
    )


def windows(word: str) -> np.ndarray:
    """For each letter, the network inputs that are on: one for each place in its window."""
    letters = np.pad([LETTERS.index(letter) for letter in word], REACH)
    return np.asarray(sliding_window_view(letters, 2 * REACH + 1) + len(LETTERS) * np.arange(2 * REACH + 1))


def align_letters(entries: Sequence[tuple[str, Pronunciation]]) -> list[Spelling]:
    """Entries with more than two phones to a letter, which are abbreviations, are left out."""
    # Words with a phone to each letter align themselves, and start the rest off.
    spellings = [tuple(zip(w, p.split(), strict=True)) for w, p in entries if len(w) == len(p.split())]
    for chosen in [entries[:: len(entries) // SAMPLE + 1]] * ROUNDS + [entries]:
        pairs = Counter(pair for spelling in spellings for pair in spelling)
        letters = Counter(letter for letter, _ in pairs.elements())
        costs = {pair: log(letters[pair[0]] / count) for pair, count in pairs.items()}
        spellings = [spelling for word, phones in chosen if (spelling := _cheapest(word, phones.split(), costs))]
    return spellings


def _cheapest(word: str, phones: list[str], costs: Costs) -> Spelling:
    best: dict[int, tuple[float, Spelling]] = {0: (0.0, ())}  # by the number of phones used
    for letter in word:
        before, best = best, {}
        for used, (cost, spelling) in before.items():
            for size in range(min(2, len(phones) - used) + 1):
                pair = letter, " ".join(phones[used : used + size])
                total = cost + costs.get(pair, UNSEEN[size])
                # Ties go one way, so that in "ll" it is always the first letter that sounds.
                if total <= best.get(used + size, (inf,))[0] + 1e-9:
                    best[used + size] = total, (*spelling, pair)
    return best.get(len(phones), (inf, ()))[1]
