"""Train a translator with fairseq from a recipe, and convert it for the pipeline."""

import io
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import file_digest, sha256
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from pydantic import Field, PositiveInt, model_validator
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from cslt._internal.cache import cache_folder, code_fingerprint
from cslt._internal.writing import atomic_folder
from cslt.errors import InputError
from cslt.formats.tables import read_columns, read_line_pairs
from cslt.training.fairseq_environment import as_flags, find_python, run
from cslt.training.recipes import DataFolders, Settings

SUBWORDS = "sentencepiece.model"
SUBWORD_SAMPLE = 2_000_000  # sentences
DEFAULT_OPTIONS = {
    "arch": "transformer",
    "optimizer": "adam",
    "adam-betas": "(0.9, 0.98)",
    "lr": 0.0005,
    "lr-scheduler": "inverse_sqrt",
    "criterion": "label_smoothed_cross_entropy",
    "label-smoothing": 0.1,
    "max-tokens": 4000,
    "num-workers": 0,
    "skip-invalid-size-inputs-valid-test": True,
    "valid-subset": "train",  # fairseq opens one even when it validates nothing
    "disable-validation": True,
    "no-epoch-checkpoints": True,
    "save-interval-updates": 500,
    "keep-interval-updates": 1,
    "log-format": "simple",
}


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
            rows: Iterator[tuple[str, ...]] = read_line_pairs(data.find(self.source), data.find(self.target))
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


def train_translator(settings: TranslatorSettings, data: DataFolders, out: Path) -> None:
    """The same settings and data resume where they stopped."""
    find_python()
    with atomic_folder(out) as draft:
        training = _Training(settings, data, cache_folder("work") / f"translator-{fingerprint(settings, data)}")
        if not training.folder.exists():
            with atomic_folder(training.folder) as unfinished:
                _Training(settings, data, unfinished).prepare()
        training.train()
        training.export(draft)


@dataclass(frozen=True)
class _Training:
    settings: TranslatorSettings
    data: DataFolders
    folder: Path

    def prepare(self) -> None:
        if not any(self._pairs()):
            raise InputError("the recipe's training text has no pair of sentences")
        if start := self.settings.start:
            checkpoint, subwords, source, target = _start_files(start, self.settings.to, self.data)
            self._run("load", checkpoint, self.folder / "start.pt")
            shutil.copyfile(subwords, self.folder / SUBWORDS)
            dictionaries: dict[str, object] = {"srcdict": source, "tgtdict": target}
        else:
            (self.folder / SUBWORDS).write_bytes(self._learn_subwords())
            dictionaries = {"joined-dictionary": True}
        with TemporaryDirectory(dir=self.folder) as scratch:
            self._write_in_subwords(prefix := Path(scratch, "train"))
            self._run("binarise", *self._flags(trainpref=prefix, destdir=self.folder, **dictionaries))

    def train(self) -> None:
        own = {"max-update": self.settings.updates, "save-dir": self.folder}
        flags = self._flags(**DEFAULT_OPTIONS | self.settings.fairseq | own)
        if not (done := self.folder / "trained").exists():
            start = self.folder / "start.pt" if self.settings.start else ""
            self._run("train", start, self.folder, *flags)
            done.touch()

    def export(self, out: Path) -> None:
        self._run("convert", self.folder / "checkpoint_last.pt", self.folder, self.settings.to, out)
        for path in [self.folder / SUBWORDS, *self.folder.glob("dict.*.txt")]:
            shutil.copy(path, out)

    def _pairs(self) -> Iterator[tuple[str, str]]:
        pairs = chain.from_iterable(text.read(self.data, self.settings.to) for text in self.settings.train)
        return (pair for pair in pairs if all(map(str.strip, pair)))

    def _learn_subwords(self) -> bytes:
        """From the lower-case source too, so that a recogniser's style has pieces of its own."""
        try:
            SentencePieceTrainer.train(
                sentence_iterator=(text for pair in self._pairs() for text in (*pair, pair[0].lower())),
                model_writer=(model := io.BytesIO()),
                model_type="bpe",
                vocab_size=self.settings.subwords,
                hard_vocab_limit=False,
                character_coverage=0.9999,
                input_sentence_size=SUBWORD_SAMPLE,
                minloglevel=2,
            )
        except RuntimeError as error:
            raise InputError(f"SentencePiece cannot learn from this text ({error})") from error
        return model.getvalue()

    def _write_in_subwords(self, prefix: Path) -> None:
        try:
            subwords = SentencePieceProcessor(model_proto=(self.folder / SUBWORDS).read_bytes())
        except RuntimeError:
            raise InputError("the start's sentencepiece is not a SentencePiece model") from None
        for side, language in enumerate(("en", self.settings.to)):
            with prefix.with_suffix(f".{language}").open("w", encoding="utf-8") as file:
                file.writelines(" ".join(subwords.encode(pair[side], out_type=str)) + "\n" for pair in self._pairs())

    def _flags(self, **options: object) -> list[str]:
        return as_flags({"source-lang": "en", "target-lang": self.settings.to} | options)

    def _run(self, step: str, *arguments: object) -> None:
        run(step, *arguments, log=cache_folder("work") / "fairseq.log")


def _start_files(start: StartSettings, to: str, data: DataFolders) -> list[Path]:
    beside = Path(start.checkpoint).parent
    dictionaries = (Path(start.dictionaries or beside, f"dict.{language}.txt") for language in ("en", to))
    return [
        data.find(str(name)) for name in (start.checkpoint, start.sentencepiece or beside / SUBWORDS, *dictionaries)
    ]


def fingerprint(settings: TranslatorSettings, data: DataFolders) -> str:
    """Of the settings, the training code and the files' contents, wherever the files lie."""
    names = (name for text in settings.train for name in (text.table, text.source, text.target) if name)
    every = [text.every for text in settings.train]
    code = code_fingerprint(__name__, "cslt.training.fairseq_steps")
    digest = sha256(f"{settings.model_dump_json(exclude={'train', 'start'})} {every} {code}".encode())
    for path in [*map(data.find, names), *(_start_files(settings.start, settings.to, data) if settings.start else ())]:
        with path.open("rb") as file:
            digest.update(file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
