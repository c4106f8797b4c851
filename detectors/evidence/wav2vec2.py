"""A second opinion from a model that hears only letters, with no language model to talk it into a word."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from cslt import Segment
from cslt._internal.executor import WORKERS, shared
from cslt.audio.ctc import LetterModel, align_spellings
from cslt.phonetics.pronunciation import spoken_words
from cslt.values import Clip
from detectors.columns import Columns, by_column, known_mean

MODEL = "facebook/wav2vec2-base-960h"


@shared(latest=1)
def prepare() -> LetterModel:
    return LetterModel(MODEL)


@shared(latest=WORKERS + 1)
def hear(clip: Clip) -> np.ndarray:
    return prepare().log_probabilities(clip.samples)


def measure(segment: Segment) -> Columns:
    if not segment.clip:
        return {}
    model, spellings = prepare(), [" ".join(spoken_words(word.text)) for word in segment.words]
    scores = hear(segment.clip)
    aligned = align_spellings(scores, [model.encode(spelling) for spelling in spellings], model.space)
    if aligned is None:
        return {}

    def of_word(spelling: str, frames: np.ndarray, symbols: np.ndarray) -> dict[str, float]:
        if not spelling:
            return {}
        regret = scores[frames].max(axis=1) - scores[frames, symbols]  # against what it would have written
        heard = model.decode(scores[frames].argmax(axis=1))
        return {
            "regret": np.log1p(regret.sum()),
            "regret_per_letter": np.log1p(regret.sum() / len(spelling)),
            "worst_regret": np.log1p(regret.max()),
            "surprise": np.log(1e-3 - scores[frames, symbols].sum()),
            "its_own_doubt": np.log(1e-3 - scores[frames].max(axis=1).mean()),
            "similarity": Levenshtein.normalized_similarity(spelling, heard),
            "agrees": spelling == heard,
        }

    columns = by_column(of_word(spelling, *path) for spelling, path in zip(spellings, aligned, strict=True))
    return columns | {"utterance": known_mean(columns["regret_per_letter"])}
