"""Whether another Whisper, given the same words, finds them as likely. It only scores, which is quick."""

import numpy as np

from cslt import Segment
from cslt.recognisers.whisper.scoring import WhisperScorer
from detectors.columns import Columns, floats, known_mean, logit


def rescore(segment: Segment, scorer: WhisperScorer) -> Columns:
    tokens = segment.clip and scorer.score(segment.clip, [word.text for word in segment.words])
    if not tokens:
        return {}
    log_probability = floats(np.log(np.add(each, 1e-9)).sum() for each in tokens)
    mean = floats(map(np.mean, tokens))
    return {
        "mean": logit(mean),
        "weakest": logit(floats(map(min, tokens))),
        "surprise": np.log1p(-log_probability.clip(max=0)),
        "utterance": known_mean(logit(mean)),
    }
