"""The robustness experiment: one translator is trained further on four kinds of text, for equal updates."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from random import Random
from typing import TypeAlias

from pydantic import Field, PositiveInt

from cslt._internal.writing import atomic_file
from cslt.app.translator_scoring import TestSet
from cslt.training.recipes import DataFolders, Recipe, Settings
from cslt.training.translator import StartSettings, TextSettings, TranslatorSettings, fingerprint, train_translator
from cslt.translators import Translator, load_translator
from simulators.noise.lines import HIGHEST_RATE, in_spoken_style
from simulators.simulator import Simulator

Copy: TypeAlias = Callable[[int, str], str]  # of a numbered source sentence


class TableSettings(Settings):
    table: str
    every: PositiveInt = 1


class TestSettings(Settings):
    tables: list[TableSettings] = Field(min_length=1)
    speak: bool = False


class ExperimentSettings(Settings):
    translator: str  # the recipe of the one to start from
    updates: PositiveInt
    fairseq: dict[str, bool | int | float | str] = Field(default_factory=dict)
    simulator: str = "general"
    adapt_to: list[TableSettings] = Field(default_factory=list)  # training sentences, to be spoken and recognised
    wer: float = Field(gt=0, le=HIGHEST_RATE)
    copies: PositiveInt = 1
    tests: dict[str, TestSettings]


class Experiment:
    def __init__(self, settings: ExperimentSettings, data: DataFolders, folder: Path) -> None:
        self._settings, self._data, self._folder = settings, data, folder.absolute()
        self._base = Recipe.read(settings.translator).settings(TranslatorSettings)
        self._pairs = [pair for text in self._base.train for pair in text.read(data, self._base.to)]

    def tests(self) -> dict[str, TestSet]:
        return {name: self._read(test.tables, test.speak) for name, test in self._settings.tests.items()}

    def translators(self) -> Iterator[tuple[str, Translator]]:
        self._folder.mkdir(parents=True, exist_ok=True)
        start = StartSettings(checkpoint=str(self._trained("base", self._base) / "checkpoint.pt"))
        for arm, copy in self.copies().items():
            yield arm, load_translator(self._continued(start, arm, copy), self._base.to)

    def copies(self) -> dict[str, Copy | None]:
        """What each arm adds to the clean text."""
        rate = self._settings.wer
        words = list(chain.from_iterable(in_spoken_style(source).split() for source, _ in self._pairs))
        return {
            "clean": None,
            "styled": lambda _, text: in_spoken_style(text),
            "random": lambda line, text: random_noise(in_spoken_style(text), rate, words, Random(line)),
            "simulated": lambda line, text: self._simulator.noise(text, rate, line=line, style="spoken"),
        }

    @cached_property
    def _simulator(self) -> Simulator:
        simulator = Simulator.load(self._settings.simulator)
        if not self._settings.adapt_to:
            return simulator
        spoken = self._read(self._settings.adapt_to, speak=True)
        return simulator.fit(zip(spoken.clean, spoken.recognised or (), strict=True))

    def _read(self, tables: list[TableSettings], speak: bool) -> TestSet:
        return TestSet.read([(self._data.find(each.table), each.every) for each in tables], self._base.to, speak, True)

    def _continued(self, start: StartSettings, arm: str, copy: Copy | None) -> Path:
        text = list(self._base.train)
        if copy:
            text.append(self._written(arm, copy))
        changes = {
            "train": text,
            "updates": self._settings.updates,
            "fairseq": self._base.fairseq | self._settings.fairseq,
        }
        return self._trained(arm, self._base.model_copy(update=changes | {"start": start}))

    def _written(self, arm: str, copy: Copy) -> TextSettings:
        source, target = self._folder / f"{arm}.en", self._folder / f"{arm}.{self._base.to}"
        pairs = self._pairs * self._settings.copies
        sides = (copy(line, text) for line, (text, _) in enumerate(pairs)), (text for _, text in pairs)
        for path, lines in zip((source, target), sides, strict=True):
            with atomic_file(path) as draft:
                draft.write_bytes("".join(f"{' '.join(line.split())}\n" for line in lines).encode())
        return TextSettings(source=str(source), target=str(target))

    def _trained(self, name: str, settings: TranslatorSettings) -> Path:
        if not (folder := self._folder / f"{name}-{fingerprint(settings, self._data)}").exists():
            train_translator(settings, self._data, folder)
        return folder


def random_noise(text: str, rate: float, vocabulary: Sequence[str], random: Random) -> str:
    """Replace, drop or add words, in a recogniser's usual proportions. `vocabulary` is running text to draw from."""
    words = []
    for word in text.split():
        if random.random() >= rate:
            words.append(word)
        else:
            [fate] = random.choices([[random.choice(vocabulary)], [], [word, random.choice(vocabulary)]], [6, 3, 1])
            words += fate
    return " ".join(words) or text
