"""Translation confidence, for each target word and projected back onto the source: nonsense translates badly."""

from pathlib import Path
from statistics import fmean

import numpy as np

from cslt._internal.executor import Cores
from cslt._internal.model_file import ModelFile
from cslt.phonetics.lexicon import zipf
from cslt.text.tokens import tokenise
from cslt.values import Segment
from detectors.evidence.analysis import Analysis, Columns, Source, Step, floats, known_mean, logit
from detectors.evidence.maxent import Features, Maxent

KIND, WEIGHTS = "translation_confidence", Path(__file__).parents[1] / "weights/translation_confidence.safetensors"
WRONG = "wrong"


class TargetDoubt(Step[np.ndarray | None]):
    """The chance that a human translator would not keep each target word.

    None unless the model was shown to be calibrated for this translator and language.
    """

    def __init__(self, cores: Cores) -> None:
        self._model = Maxent(ModelFile.read(WEIGHTS, KIND))

    def compute(self, analysis: Analysis) -> np.ndarray | None:
        translation, calibrated = analysis.segment.translation, self._model.fitted_on["holds_for"]
        if not translation or [translation.translator, translation.language] not in calibrated:
            return None
        if not all(word.token_probabilities for word in translation.words):
            return None
        return self._model.posterior(target_features(analysis.segment), WRONG)


class ProjectedDoubt(Source):
    uses = (TargetDoubt,)

    def compute(self, analysis: Analysis) -> Columns:
        doubts = analysis[TargetDoubt]
        if doubts is None or not analysis.segment.translation:
            return {}
        of_source: list[list[float]] = [[] for _ in analysis.words]
        for target, doubt in zip(analysis.segment.translation.words, doubts, strict=True):
            for position in target.sources:
                of_source[position].append(doubt)
        return {
            "mean": logit(floats(fmean(each) if each else None for each in of_source)),
            "worst": logit(floats(max(each, default=None) for each in of_source)),
            "target_words": np.log1p([len(each) for each in of_source]),
            "utterance": logit(known_mean(doubts)),
        }


def target_features(segment: Segment) -> list[Features]:
    """Nothing here depends on the target language."""
    targets = segment.translation.words if segment.translation else ()
    tokens = [np.array(target.token_probabilities) for target in targets]
    whole = np.array([each.prod() for each in tokens])
    beside = np.pad(whole, 1, constant_values=1)
    features: list[Features] = []
    for index, target in enumerate(targets):
        sources = [segment.words[position].text for position in target.sources]
        nearby = whole[max(index - 5, 0) : index + 6]
        features.append(
            {
                "probability": whole[index],
                "logit": float(logit(whole[index])) / 4,
                "first_token": tokens[index][0],
                "weakest_token": tokens[index].min(),
                "tokens": np.log(len(tokens[index])),
                "previous": beside[index],
                "next": beside[index + 2],
                "nearby_mean": nearby.mean(),
                "nearby_weakest": nearby.min(),
                "sources": np.log1p(len(sources)),
                "rarest_source": min(map(zipf, sources), default=0) / 4,
                "is_copied": float(tokenise(target.text) in map(tokenise, sources)),
                "is_first": float(index == 0),
            }
        )
    return features
