"""Label a sentence's candidate edits, to fit the network or a profile on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simulators.observations import Observation
from simulators.sentence import Edit

SHARE_OF_WRONG = 0.08  # nearly all candidates never happen, so a sample of those stands for the rest


class Examples(NamedTuple):
    edits: list[Edit]
    happened: np.ndarray  # the share of the sentence's hearings that had each edit
    weights: np.ndarray


def label(observation: Observation, candidates: Sequence[Edit], random: np.random.Generator) -> Examples:
    counts, hearings = observation.edit_counts(), len(observation.hearings)
    happened = np.array([counts.get(edit, 0) for edit in candidates]) / hearings
    kept = np.flatnonzero((happened > 0) | (random.random(len(candidates)) < SHARE_OF_WRONG))
    weights = np.where(happened > 0, hearings, hearings / SHARE_OF_WRONG)
    return Examples([candidates[index] for index in kept.tolist()], happened[kept], weights[kept])
