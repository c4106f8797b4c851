"""How long each word took by the recogniser's own clock, and the pauses beside it."""

import numpy as np

from cslt import Segment
from detectors.columns import Columns, floats, known_mean

SHORTEST = 0.02  # seconds


def measure(segment: Segment) -> Columns:
    starts, ends = floats(word.start for word in segment.words), floats(word.end for word in segment.words)
    duration = np.log((ends - starts).clip(SHORTEST))
    pace = duration - np.log([len(word.text) + 1 for word in segment.words])
    pauses = np.log((starts[1:] - ends[:-1]).clip(SHORTEST))
    return {
        "duration": duration,
        "pace": pace - known_mean(pace),
        "utterance_pace": known_mean(pace),
        "pause_before": np.append(np.nan, pauses),
        "pause_after": np.append(pauses, np.nan),
    }
