from itertools import product

import pytest

from simulators import Simulator

SUBJECTS = [
    "The welder",
    "My sister",
    "A young doctor",
    "Our neighbour",
    "Nobody here",
    "The old captain",
    "Tom",
    "She",
]
VERBS = ["found", "wanted to repair", "could not lift", "has painted", "will sell", "asked about", "forgot"]
OBJECTS = ["the copper pipe", "a wooden boat", "those green boxes", "his second car", "the flange", "two small lamps"]
ENDINGS = ["yesterday.", "in the morning.", "before we left.", "at the harbour, I think.", "again?"]


@pytest.fixture(scope="session")
def simulator():
    return Simulator.load()


@pytest.fixture(scope="session")
def sentences():
    return list(map(" ".join, product(SUBJECTS, VERBS, OBJECTS, ENDINGS)))
