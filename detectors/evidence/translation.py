"""The translator's doubt, projected back onto the source words: nonsense translates badly."""

from statistics import fmean

import numpy as np

from cslt import Segment
from detectors.columns import Columns, floats, known_mean, logit
from detectors.translation_confidence import p_mistranslated


def measure(segment: Segment) -> Columns:
    doubts = p_mistranslated(segment)
    if doubts is None or not segment.translation:
        return {}
    of_source: list[list[float]] = [[] for _ in segment.words]
    for target, doubt in zip(segment.translation.words, doubts, strict=True):
        for position in target.sources:
            of_source[position].append(doubt)
    return {
        "mean": logit(floats(fmean(each) if each else None for each in of_source)),
        "worst": logit(floats(max(each, default=None) for each in of_source)),
        "target_words": np.log1p([len(each) for each in of_source]),
        "utterance": logit(known_mean(doubts)),
    }
