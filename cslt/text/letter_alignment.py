"""Share out each word's phones among its letters, by hard EM over a whole lexicon."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf, log

from cslt.text.lexicon import Pronunciation

Spelling = tuple[tuple[str, Pronunciation], ...]  # "box": (b, B), (o, AA), (x, K S)
Costs = Mapping[tuple[str, Pronunciation], float]

ROUNDS, SAMPLE = 4, 5_000
UNSEEN = (6.0, 12.0, 18.0)  # the cost of a new pairing with none, one or two phones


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
