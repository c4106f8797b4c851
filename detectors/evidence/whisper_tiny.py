"""A second opinion from the smallest Whisper, which costs little."""

from functools import cache

from cslt import Segment
from cslt.recognisers.whisper.scoring import WhisperScorer
from detectors.evidence.columns import Columns
from detectors.evidence.rescoring import rescore


@cache
def prepare() -> WhisperScorer:
    return WhisperScorer("openai/whisper-tiny.en")


def measure(segment: Segment) -> Columns:
    return rescore(segment, prepare())
