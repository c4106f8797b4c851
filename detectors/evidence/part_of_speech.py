"""Each word's part of speech."""

from cslt import Segment
from detectors.columns import Columns
from detectors.tagging import parts_of_speech

TAGS = ("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "SCONJ", "VERB")


def measure(segment: Segment) -> Columns:
    found = parts_of_speech([word.text for word in segment.words])
    return {tag: [each == tag for each in found] for tag in TAGS}
