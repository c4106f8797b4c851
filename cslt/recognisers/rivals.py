"""Read each word's rivals off a list of whole hypotheses."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from cslt.text.alignment import differences
from cslt.text.tokens import tokenise, tokenise_words
from cslt.values import Rival


def find_rivals(words: Sequence[str], others: Iterable[tuple[str, float]]) -> list[tuple[Rival, ...]]:
    """For each word, likeliest first, what the other hypotheses (text, probability) have in its place."""
    tokens, owners = tokenise_words(words)
    votes: list[dict[str, float]] = [defaultdict(float) for _ in words]
    for text, probability in others if tokens else ():
        for position, rival in _replacements(tokens, owners, tokenise(text)).items():
            votes[position][rival] += probability
    return [tuple(Rival(*vote) for vote in sorted(word.items(), key=lambda vote: -vote[1])) for word in votes]


def _replacements(tokens: list[str], owners: list[int], other: list[str]) -> dict[int, str]:
    replacements: dict[int, str] = {}
    for theirs, ours in differences(other, tokens):
        rival = other[theirs.start : theirs.stop]
        if ours:
            replacements |= {owners[position]: " ".join(rival) for position in ours}
        elif ours.start < len(tokens):  # added words join their neighbour: "cut" has the rival "not cut"
            replacements[owners[ours.start]] = " ".join([*rival, tokens[ours.start]])
        else:
            replacements[owners[-1]] = " ".join([tokens[-1], *rival])
    return replacements
