"""Detect a recogniser's errors, and ask the speaker about them."""

from typing import TYPE_CHECKING

from detectors.detector import Detector, OtherRecogniserWarning
from detectors.dialogue.outcome import Question
from detectors.flags import FlaggedTargetWord, FlaggedWord, Flags, Span

if TYPE_CHECKING:
    from detectors.dialogue.conversation import Conversation, Reply

__all__ = [
    "Conversation",
    "Detector",
    "FlaggedTargetWord",
    "FlaggedWord",
    "Flags",
    "OtherRecogniserWarning",
    "Question",
    "Reply",
    "Span",
]


def __getattr__(name: str) -> object:
    # A conversation needs the translator's libraries and numba, which flagging a transcript does without.
    if name in __all__:
        from detectors.dialogue import conversation

        return getattr(conversation, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
