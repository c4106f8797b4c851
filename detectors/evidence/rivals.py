"""What else the recogniser nearly wrote: how likely, how many, and how different."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from cslt import Segment, Word
from cslt.phonetics.lexicon import zipf
from cslt.text.tokens import plain
from detectors.columns import Columns, by_column, logit


def measure(segment: Segment) -> Columns:
    if any(word.rivals is None for word in segment.words):
        return {}
    columns = by_column(map(_of_word, segment.words))
    return columns | {"contested_in_utterance": np.mean([bool(word.rivals) for word in segment.words])}


def _of_word(word: Word) -> dict[str, float]:
    own = plain(word.text)
    # A rival that only adds a word beside this one is no doubt about this one.
    replacing = [rival for rival in word.rivals or () if own not in rival.text.split()]
    adding = [rival for rival in word.rivals or () if own in rival.text.split()]
    columns = {
        "density": float(len(replacing)),
        "probability": float(logit(sum(rival.probability for rival in replacing))),
        "dropped": sum(rival.probability for rival in replacing if not rival.text),
        "added_before": sum(rival.probability for rival in adding if rival.text.endswith(own)),
        "added_after": sum(rival.probability for rival in adding if not rival.text.endswith(own)),
    }
    if not replacing:
        return columns
    best = replacing[0].text
    return columns | {
        "best_probability": float(logit(replacing[0].probability)),
        "best_similarity": Levenshtein.normalized_similarity(own, best),
        "best_is_commoner": zipf(best) - zipf(own),
        "best_words": len(best.split()),
    }
