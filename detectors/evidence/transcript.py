"""The general detector's opinion, which knows many recognisers' words, confidences and times."""

from functools import cache

from cslt import Segment
from detectors.columns import Columns, known_mean, logit
from detectors.runtime import SHIPPED, Session, open_session, transcript_inputs


@cache
def prepare() -> Session:
    return open_session((SHIPPED / "general.onnx").read_bytes())


def measure(segment: Segment) -> Columns:
    [scores] = prepare().score(transcript_inputs(segment.words), [len(segment.words)])
    words, gaps = logit(scores["p_error"]), logit(scores["p_missing"])
    return {"word": words, "utterance": known_mean(words), "gap_before": gaps[:-1], "gap_after": gaps[1:]}
