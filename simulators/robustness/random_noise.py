"""The control: word errors that know nothing of sound."""

from collections.abc import Sequence
from random import Random


def random_noise(text: str, rate: float, vocabulary: Sequence[str], random: Random) -> str:
    """Replace, drop or add words, in a recogniser's usual proportions. `vocabulary` is running text to draw from."""
    words = []
    for word in text.split():
        if random.random() >= rate:
            words.append(word)
        else:
            [fate] = random.choices([[random.choice(vocabulary)], [], [word, random.choice(vocabulary)]], [6, 3, 1])
            words += fate
    return " ".join(words) or text
