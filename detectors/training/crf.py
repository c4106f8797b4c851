"""Fit a CRF's weights with CRFsuite."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite

from detectors.model.chain import LABELS

BIAS = "bias"

Attributes = list[str] | Mapping[str, float]  # a word's, named by number


@dataclass(frozen=True)
class CrfWeights:
    attributes: np.ndarray
    bias: np.ndarray
    transitions: np.ndarray


def burst_labels(wrong: Iterable[bool]) -> list[str]:
    """Errors come in bursts, and the first word of one has a label of its own."""
    labels = []
    was_wrong = False
    for is_wrong in wrong:
        labels.append(LABELS[1 + int(was_wrong) if is_wrong else 0])
        was_wrong = is_wrong
    return labels


def train_tagger(
    sequences: Iterable[tuple[Sequence[Attributes], np.ndarray]], l2: float, cutoff: int | None = None
) -> pycrfsuite.Tagger:
    """`cutoff` is how often an attribute must occur with a label to get a weight; None keeps every pair."""
    options = {"c2": l2, "max_iterations": 100, "feature.possible_transitions": True}
    # CRFsuite counts by adding up values, so a real-valued attribute can have a negative count.
    options |= (
        {"feature.possible_states": True, "feature.minfreq": -1e30} if cutoff is None else {"feature.minfreq": cutoff}
    )
    trainer = pycrfsuite.Trainer(params=options, verbose=False)
    for words, wrong in sequences:
        trainer.append(
            [[*word, BIAS] if isinstance(word, list) else {**word, BIAS: 1} for word in words], burst_labels(wrong)
        )
    tagger = pycrfsuite.Tagger()
    with TemporaryDirectory() as folder:
        trainer.train(str(path := Path(folder, "model")))
        tagger.open(str(path))
    return tagger


def read_weights(tagger: pycrfsuite.Tagger, attributes: int) -> CrfWeights:
    model = tagger.info()
    weights = CrfWeights(np.zeros((attributes, len(LABELS))), np.zeros(len(LABELS)), np.zeros((len(LABELS),) * 2))
    weights.bias[[label not in model.labels for label in LABELS]] = -30  # never seen, so never predicted
    for (attribute, label), weight in model.state_features.items():
        (weights.bias if attribute == BIAS else weights.attributes[int(attribute)])[LABELS.index(label)] = weight
    for (before, after), weight in model.transitions.items():
        weights.transitions[LABELS.index(before), LABELS.index(after)] = weight
    return weights
