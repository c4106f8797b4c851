"""The translator's own doubt: the chance that each target word is one that a human translator would not keep."""

import numpy as np

from cslt import Segment
from cslt.phonetics.lexicon import zipf
from cslt.text.tokens import tokenise
from detectors.columns import logit
from detectors.maxent import Features, shipped

KIND = "translation_confidence"
WRONG = "wrong"


def p_mistranslated(segment: Segment) -> np.ndarray | None:
    """None unless the model was shown to be calibrated for this translator and language."""
    translation, model = segment.translation, shipped(KIND)
    if not translation or [translation.translator, translation.language] not in model.fitted_on["holds_for"]:
        return None
    if not all(word.token_probabilities for word in translation.words):
        return None
    return model.posterior(target_features(segment), WRONG)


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
