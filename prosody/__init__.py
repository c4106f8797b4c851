"""Aligned speech in; pitch, voicing, loudness, duration and word-boundary posteriors out."""

from prosody.boundaries import Boundary, BoundaryModel, find_boundaries
from prosody.features import Contours

__all__ = ["Boundary", "BoundaryModel", "Contours", "find_boundaries"]
