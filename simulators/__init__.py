"""Predict a recogniser's errors from text alone."""

from simulators.simulator import Simulator

__all__ = ["Simulator"]
