"""How common each word is, and what kind of word its spelling shows it to be."""

import numpy as np

from cslt import Segment
from cslt.text.frequency import zipf
from cslt.text.tokens import tokenise
from detectors.evidence.columns import Columns, floats


def measure(segment: Segment) -> Columns:
    spellings = [tokenise(word.text) for word in segment.words]
    frequencies = floats(zipf(" ".join(tokens)) for tokens in spellings)
    return {
        "zipf": frequencies,
        "unseen": frequencies == 0,
        "utterance": frequencies.mean(),
        "letters": np.log1p([len("".join(tokens)) for tokens in spellings]),
        "parts": np.log1p([len(tokens) for tokens in spellings]),
        "has_digit": [any(map(str.isdigit, word.text)) for word in segment.words],
        "utterance_words": np.log(len(spellings)),
    }
