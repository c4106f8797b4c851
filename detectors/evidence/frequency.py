"""How common each word is."""

from cslt import Segment
from cslt.phonetics.lexicon import zipf
from cslt.text.tokens import plain
from detectors.columns import Columns, floats


def prepare() -> None:
    zipf("a")


def measure(segment: Segment) -> Columns:
    frequencies = floats(zipf(plain(word.text)) for word in segment.words)
    return {"zipf": frequencies, "utterance": frequencies.mean()}
