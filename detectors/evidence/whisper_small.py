"""A second opinion from a Whisper three times the recogniser's size."""

from functools import cache

from cslt import Segment
from cslt.recognisers.whisper.scoring import WhisperScorer
from detectors.evidence.columns import Columns
from detectors.evidence.rescoring import rescore


@cache
def prepare() -> WhisperScorer:
    return WhisperScorer("openai/whisper-small")


def measure(segment: Segment) -> Columns:
    return rescore(segment, prepare())
