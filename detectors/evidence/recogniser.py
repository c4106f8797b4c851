"""Evidence in what the recogniser itself reports: confidences, token probabilities, rivals and times."""

from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from cslt._internal.executor import Cores
from cslt.phonetics.lexicon import zipf
from cslt.text.tokens import plain
from cslt.values import Word
from detectors.evidence.analysis import Analysis, Columns, Source, by_column, floats, known_mean, logit
from detectors.runtime import open_session, transcript_inputs

GENERAL = Path(__file__).parents[1] / "weights/general.onnx"
SHORTEST = 0.02  # seconds


class Confidence(Source):
    """The recogniser's own confidence in each word and in the utterance around it."""

    def compute(self, analysis: Analysis) -> Columns:
        confidence = floats(word.confidence for word in analysis.words)
        return {
            "word": logit(confidence),
            "utterance": logit(known_mean(confidence)),
            "utterance_logit": known_mean(logit(confidence)),
        }


class Tokens(Source):
    """The probabilities of the tokens within each word: one weak token is lost in their mean."""

    def compute(self, analysis: Analysis) -> Columns:
        tokens = [word.token_probabilities or (np.nan,) for word in analysis.words]
        return {
            "weakest": logit(floats(map(min, tokens))),
            "first": logit(floats(each[0] for each in tokens)),
            "all": logit(floats(map(np.prod, tokens))),
            "count": np.log(floats(len(word.token_probabilities or ()) or None for word in analysis.words)),
        }


class Rivals(Source):
    """What else the recogniser nearly wrote: how likely, how many, and how different."""

    def compute(self, analysis: Analysis) -> Columns:
        if any(word.rivals is None for word in analysis.words):
            return {}
        columns = by_column(map(_of_rivals, analysis.words))
        return columns | {"contested_in_utterance": np.mean([bool(word.rivals) for word in analysis.words])}


class Timing(Source):
    """How long each word took by the recogniser's own clock, and the pauses beside it."""

    def compute(self, analysis: Analysis) -> Columns:
        starts, ends = floats(word.start for word in analysis.words), floats(word.end for word in analysis.words)
        duration = np.log((ends - starts).clip(SHORTEST))
        pace = duration - np.log([len(word.text) + 1 for word in analysis.words])
        pauses = np.log((starts[1:] - ends[:-1]).clip(SHORTEST))
        return {
            "duration": duration,
            "pace": pace - known_mean(pace),
            "utterance_pace": known_mean(pace),
            "pause_before": np.append(np.nan, pauses),
            "pause_after": np.append(pauses, np.nan),
        }


class GeneralDetector(Source):
    """The general detector's opinion, which knows many recognisers' words, confidences and times."""

    def __init__(self, cores: Cores) -> None:
        self._session = open_session(GENERAL.read_bytes())

    def compute(self, analysis: Analysis) -> Columns:
        [scores] = self._session.score(transcript_inputs(analysis.words), [len(analysis.words)])
        words, gaps = logit(scores["p_error"]), logit(scores["p_missing"])
        return {"word": words, "utterance": known_mean(words), "gap_before": gaps[:-1], "gap_after": gaps[1:]}


def _of_rivals(word: Word) -> dict[str, float]:
    own = plain(word.text)
    # A rival that only adds a word beside this one casts no doubt on it.
    replacing = [rival for rival in word.rivals or () if own not in rival.text.split()]
    adding = [rival for rival in word.rivals or () if own in rival.text.split()]
    columns = {
        "density": float(len(replacing)),
        "probability": float(logit(sum(rival.probability for rival in replacing))),
        "dropped": sum(rival.probability for rival in replacing if not rival.text),
        "added_before": sum(rival.probability for rival in adding if rival.text.endswith(own)),
        "added_after": sum(rival.probability for rival in adding if not rival.text.endswith(own)),
    }
    if not replacing:
        return columns
    best = replacing[0].text
    return columns | {
        "best_probability": float(logit(replacing[0].probability)),
        "best_similarity": Levenshtein.normalized_similarity(own, best),
        "best_is_commoner": zipf(best) - zipf(own),
        "best_words": len(best.split()),
    }
