"""Everything that a simulator has learnt, and the one file that holds it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from cslt._internal.model_file import ModelFile
from simulators.confusions import ConfusionMatrix
from simulators.lexical.adaptation import Adaptation
from simulators.lexical.counts import Counts
from simulators.lexical.memory import Memory
from simulators.lexical.network import Network
from simulators.noise.habits import Habits
from simulators.profile import Profile

KIND = "simulator"
GENERAL = "general"

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Model:
    memory: Memory
    network: Network
    matrix: ConfusionMatrix
    grams: dict[str, int]
    habits: Habits
    mishearings: dict[str, str]  # of common words, worked out beforehand so that noise is quick
    phone_network: Arrays
    fitted_on: dict[str, Any]
    profiles: dict[str, Profile] = field(default_factory=dict)
    chosen: str = GENERAL

    @property
    def profile(self) -> Profile | None:
        return self.profiles.get(self.chosen)

    def to_bytes(self) -> bytes:
        arrays = {
            GENERAL: vars(self.memory.counts),
            "network": self.network.arrays,
            "phone_network": {name: array.astype(np.float16) for name, array in self.phone_network.items()},
        }
        facts = {
            **_tables(self.memory, self),
            "mishearings": self.mishearings,
            "embedded_words": self.network.words,
            "fitted_on": self.fitted_on,
            "chosen": self.chosen,
            "profiles": {name: _tables(p.adaptation.memory, p) for name, p in self.profiles.items()},
        }
        for name, profile in self.profiles.items():
            arrays[f"profile {name}"] = vars(profile.adaptation.memory.counts) | {"weights": profile.adaptation.weights}
        flat = {f"{part}/{name}": array for part, own in arrays.items() for name, array in own.items()}
        return ModelFile(KIND, flat, facts).to_bytes()

    @classmethod
    def read(cls, path: Path) -> Self:
        file = ModelFile.read(path, KIND)

        def part(name: str) -> Arrays:
            return {key.rpartition("/")[2]: a for key, a in file.arrays.items() if key.rpartition("/")[0] == name}

        facts = file.facts
        return cls(
            _memory(part(GENERAL), facts),
            Network(facts["embedded_words"], part("network")),
            ConfusionMatrix.from_facts(facts["matrix"]),
            facts["grams"],
            Habits(**facts["habits"]),
            facts["mishearings"],
            {name: array.astype(np.float32) for name, array in part("phone_network").items()},
            facts["fitted_on"],
            {name: _profile(part(f"profile {name}"), own) for name, own in facts["profiles"].items()},
            facts["chosen"],
        )


def _tables(memory: Memory, owner: Model | Profile) -> dict[str, Any]:
    return {
        "outcomes": memory.outcomes,
        "matrix": owner.matrix.to_facts(),
        "grams": owner.grams,
        "habits": vars(owner.habits),
    }


def _memory(arrays: Arrays, facts: Mapping[str, Any]) -> Memory:
    return Memory(Counts(arrays["hashes"], arrays["levels"]), facts["outcomes"])


def _profile(arrays: Arrays, facts: Mapping[str, Any]) -> Profile:
    adaptation = Adaptation(_memory(arrays, facts), arrays["weights"])
    return Profile(adaptation, ConfusionMatrix.from_facts(facts["matrix"]), facts["grams"], Habits(**facts["habits"]))
