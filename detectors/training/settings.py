"""What a detector's recipe may say."""

from collections.abc import Collection
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from cslt.audio.augmentation import DEGRADATIONS
from cslt.formats.tables import read_columns
from cslt.training.recipes import DataFolders, Settings
from detectors.evidence import SOURCES

FLAGGED_CORRECT_UTTERANCES = 0.15


def _one_of(names: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"{name!r} is none of {', '.join(names)}")
        return name

    return AfterValidator(check)


class TextSettings(Settings):
    table: str
    column: str
    every: PositiveInt = 1

    def read(self, data: DataFolders) -> list[str]:
        return [text for [text] in read_columns(data.find(self.table), self.column)][:: self.every]


class JackknifeSettings(Settings):
    folds: int = Field(10, ge=2)
    background: tuple[TextSettings, ...] = ()


class CorpusSettings(Settings):
    manifest: str
    recogniser: str | None = None  # in place of the recipe's, for a detector that is to serve any
    every: PositiveInt = 1
    degrade: tuple[Annotated[str, _one_of(DEGRADATIONS)], ...] = ()
    without: tuple[Annotated[str, _one_of(SOURCES)], ...] = ()
    jackknife: JackknifeSettings | None = None
    sets_thresholds: bool = False


class BoundarySettings(Settings):
    features: Literal["chen", "extended"] = "extended"
    rounds: PositiveInt = 200
    learning_rate: PositiveFloat = 1.0


class TreeSettings(Settings):
    kind: Literal["trees"] = "trees"
    context: NonNegativeInt = 1
    rounds: PositiveInt = 300
    depth: PositiveInt = 5
    learning_rate: PositiveFloat = 0.06


class BinSettings(Settings):
    kind: Literal["bins"]
    context: NonNegativeInt = 2
    bins: int = Field(100, ge=2)
    cutoff: PositiveInt = 3
    l2: PositiveFloat = 50


class AblationSettings(Settings):
    dev: CorpusSettings
    steps: dict[str, list[Annotated[str, _one_of(SOURCES)]]]  # each adds to the ones before


class DetectorSettings(Settings):
    recogniser: str
    translator: str = "google-t5/t5-small"
    to: str = "de"
    evidence: list[Annotated[str, _one_of(SOURCES)]] = Field(min_length=1)
    corpora: list[CorpusSettings] = Field(min_length=1)
    crf: TreeSettings | BinSettings = Field(TreeSettings(), discriminator="kind")
    boundaries: BoundarySettings = BoundarySettings()
    ablation: AblationSettings | None = None
    folds: int = Field(5, ge=2)
    flagged_correct_utterances: float = Field(FLAGGED_CORRECT_UTTERANCES, gt=0, lt=1)

    @model_validator(mode="after")
    def _jackknife_needs_sphinx(self) -> Self:
        if self.recogniser != "sphinx" and any(corpus.jackknife for corpus in self.corpora):
            raise ValueError('jackknife changes the language model, so it needs recogniser = "sphinx"')
        return self
