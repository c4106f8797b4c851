"""The recogniser's own confidence in each word and in the utterance around it."""

from cslt import Segment
from detectors.columns import Columns, floats, known_mean, logit


def measure(segment: Segment) -> Columns:
    confidence = floats(word.confidence for word in segment.words)
    return {
        "word": logit(confidence),
        "utterance": logit(known_mean(confidence)),
        "utterance_logit": known_mean(logit(confidence)),
    }
