"""The chance that each word is part of a name: names are what recognisers most often lack."""

from cslt import Segment
from detectors.columns import Columns, logit
from detectors.tagging import p_names


def measure(segment: Segment) -> Columns:
    return {"name": logit(p_names([word.text for word in segment.words]))}
