"""A second opinion from the smallest Whisper, which costs little."""

from cslt import Segment
from cslt._internal.executor import shared
from cslt.recognisers.whisper.scoring import WhisperScorer
from cslt.values import Clip
from detectors.columns import Columns
from detectors.evidence.rescoring import rescore


@shared(latest=1)
def prepare() -> WhisperScorer:
    return WhisperScorer("openai/whisper-tiny.en")


def hear(clip: Clip) -> object:
    return prepare().hear(clip)


def measure(segment: Segment) -> Columns:
    return rescore(segment, prepare())
