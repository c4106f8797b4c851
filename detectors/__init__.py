"""Detect a recogniser's errors."""

from detectors.detector import Detector, OtherRecogniserWarning
from detectors.flags import FlaggedTargetWord, FlaggedWord, Flags, Span

__all__ = ["Detector", "FlaggedTargetWord", "FlaggedWord", "Flags", "OtherRecogniserWarning", "Span"]
