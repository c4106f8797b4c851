"""What a translator's recipe may say."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field, PositiveInt, model_validator

from cslt.formats.pairs import side_by_side
from cslt.formats.table import read_columns
from cslt.recipes import DataFolders, Settings


class TextSettings(Settings):
    """A table with a column for each language, or two line-aligned files."""

    table: str | None = None
    source: str | None = None
    target: str | None = None
    every: PositiveInt = 1

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if not bool(self.source) == bool(self.target) != bool(self.table):
            raise ValueError("name a table, or both a source and a target")
        return self

    def read(self, data: DataFolders, to: str) -> Iterator[tuple[str, str]]:
        if self.source and self.target:
            rows: Iterator[tuple[str, ...]] = side_by_side(data.find(self.source), data.find(self.target))
        else:
            rows = read_columns(data.find(self.table or ""), "en", to)
        return ((row[0], row[1]) for index, row in enumerate(rows) if index % self.every == 0)


class StartSettings(Settings):
    """A trained model to go on from. The other files are looked for beside the checkpoint."""

    checkpoint: str
    dictionaries: str | None = None  # the folder with dict.en.txt and the target's
    sentencepiece: str | None = None


class TranslatorSettings(Settings):
    to: str = Field(pattern=r"^[A-Za-z_]+$")
    train: list[TextSettings] = Field(min_length=1)
    updates: PositiveInt
    subwords: PositiveInt = 8000
    start: StartSettings | None = None
    fairseq: dict[str, bool | int | float | str] = Field(default_factory=dict)  # options of fairseq-train
