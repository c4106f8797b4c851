"""The probabilities of the tokens within each word: one weak token is lost in their mean."""

import numpy as np

from cslt import Segment
from detectors.columns import Columns, floats, logit


def measure(segment: Segment) -> Columns:
    tokens = [word.token_probabilities or (np.nan,) for word in segment.words]
    return {
        "weakest": logit(floats(map(min, tokens))),
        "first": logit(floats(each[0] for each in tokens)),
        "all": logit(floats(map(np.prod, tokens))),
        "count": np.log(floats(len(word.token_probabilities or ()) or None for word in segment.words)),
    }
