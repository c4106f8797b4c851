import pytest

from simulators import Simulator


@pytest.fixture(scope="session")
def simulator():
    return Simulator.load()
