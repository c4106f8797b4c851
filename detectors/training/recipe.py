"""What a detector's recipe may say."""

from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt

from cslt.audio.degrading import DEGRADATIONS
from cslt.recipes import Settings
from detectors.evidence import SOURCES


def _one_of(names: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"{name!r} is none of {', '.join(names)}")
        return name

    return AfterValidator(check)


class CorpusSettings(Settings):
    manifest: str
    every: PositiveInt = 1
    degrade: tuple[Annotated[str, _one_of(DEGRADATIONS)], ...] = ()
    sets_thresholds: bool = False


class NetworkSettings(Settings):
    kind: Literal["network"] = "network"
    context: NonNegativeInt = 1
    units: PositiveInt = 32
    l2: PositiveFloat = 0.1
    epochs: PositiveInt = 8


class BinSettings(Settings):
    kind: Literal["bins"]
    context: NonNegativeInt = 2
    bins: int = Field(100, ge=2)
    cutoff: PositiveInt = 3
    l2: PositiveFloat = 50


class DetectorSettings(Settings):
    recogniser: str
    evidence: list[Annotated[str, _one_of(SOURCES)]] = Field(min_length=1)
    corpora: list[CorpusSettings] = Field(min_length=1)
    crf: NetworkSettings | BinSettings = Field(NetworkSettings(), discriminator="kind")
    folds: int = Field(5, ge=2)
    flagged_correct_utterances: float = Field(0.15, gt=0, lt=1)
