"""Parts of speech and the chance of being in a name, from maximum-entropy models of each word's context."""

import re
from collections.abc import Sequence

import numpy as np

from cslt.phonetics.lexicon import zipf
from cslt.text.tokens import run_together
from detectors.maxent import Features, Maxent, shipped

TAGGER, ENTITIES = "tagger", "entities"
NAME = "name"


def parts_of_speech(words: Sequence[str], tagger: Maxent | None = None) -> list[str]:
    """Universal Dependencies' tags."""
    tagger = tagger or shipped(TAGGER)
    return [tagger.classes[best] for best in tagger.posteriors(lexical_context(words)).argmax(axis=1)]


def p_names(words: Sequence[str]) -> np.ndarray:
    return shipped(ENTITIES).posterior(tagged_context(words, parts_of_speech(words)), NAME)


def lexical_context(words: Sequence[str]) -> list[Features]:
    plain = ["^", "^", *(run_together(word) for word in words), "$", "$"]
    is_cased = any(word != word.lower() for word in words)
    shapes = ["^", *(_shape(word) if is_cased else "uncased" for word in words), "$"]
    contexts: list[Features] = []
    for index in range(len(words)):
        around, (before, shape, after) = plain[index : index + 5], shapes[index : index + 3]
        word = around[2]
        names = [
            *(f"word{place}={each}" for place, each in enumerate(around, -2)),
            *(f"ends={word[-length:]}" for length in (1, 2, 3)),
            f"previous_ends={around[1][-2:]}",
            f"next_ends={around[3][-2:]}",
            f"shape={shape} after {before}",
            f"shape={shape} before {after}",
            f"shape={shape} zipf={int(zipf(word))}",
        ]
        contexts.append(dict.fromkeys(names, 1.0))
    return contexts


def tagged_context(words: Sequence[str], tags: Sequence[str]) -> list[Features]:
    padded = ["^", *tags, "$"]
    return [
        {**context, **{f"tag{place}={tag}": 1.0 for place, tag in enumerate(padded[index : index + 3], -1)}}
        for index, context in enumerate(lexical_context(words))
    ]


def _shape(word: str) -> str:
    kinds = "".join("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word)
    return re.sub(r"(.)\1+", r"\1", kinds)
