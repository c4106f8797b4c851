"""What sets one recogniser, or one kind of recogniser, apart from the general model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from simulators.confusions import ConfusionMatrix
from simulators.language import common_grams
from simulators.lexical.adaptation import Adaptation
from simulators.lexical.knowledge import Knowledge
from simulators.lexical.network import Network
from simulators.noise.habits import Habits
from simulators.observations import Observation


@dataclass(frozen=True)
class Profile:
    adaptation: Adaptation
    matrix: ConfusionMatrix
    grams: dict[str, int]
    habits: Habits

    @classmethod
    def fit(
        cls, observations: Sequence[Observation], knowledge: Knowledge, network: Network, matrix: ConfusionMatrix
    ) -> Self:
        return cls(
            Adaptation.fit(observations, knowledge, network),
            matrix.adapted(ConfusionMatrix.of(observations)),
            common_grams(each.sentence for each in observations),
            Habits.of(observations),
        )
