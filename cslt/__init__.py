"""A speech-translation pipeline whose words carry the evidence that shows when it misheard."""

from typing import TYPE_CHECKING

from cslt.errors import InputError
from cslt.values import Rival, Segment, TargetWord, Turn, Word

if TYPE_CHECKING:
    from cslt.pipeline import Pipeline

__all__ = ["InputError", "Pipeline", "Rival", "Segment", "TargetWord", "Turn", "Word"]


def __getattr__(name: str) -> object:
    # The models' libraries take half a second to import, which `cslt --help` and text-only users need not pay.
    if name == "Pipeline":
        from cslt.pipeline import Pipeline

        return Pipeline
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
