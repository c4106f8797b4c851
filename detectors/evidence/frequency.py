"""How common each word is."""

from cslt import Segment
from cslt.text.frequency import zipf
from cslt.text.tokens import tokenise
from detectors.evidence.columns import Columns, floats


def measure(segment: Segment) -> Columns:
    frequencies = floats(zipf(" ".join(tokenise(word.text))) for word in segment.words)
    return {"zipf": frequencies, "utterance": frequencies.mean()}
