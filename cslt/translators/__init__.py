"""Translators: their protocol, the table of default models, and the adapter for a user's own."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple, Protocol, TypeAlias

from cslt._internal.executor import Cores, Plugin
from cslt.values import Device, TargetWord


class TranslationModel(NamedTuple):
    name: str  # "{to}" stands for the target language
    languages: tuple[str, ...] | None = None  # None for any
    engine: str = "cslt.translators.neural:NeuralTranslator"  # a class that takes (name, to, device, cores)


# A language's default is the first that writes it.
TRANSLATORS = (
    TranslationModel("google-t5/t5-small", ("de", "fr", "ro")),
    TranslationModel("Helsinki-NLP/opus-mt-en-{to}"),
)


class Translator(ABC):
    name: str
    workers = 1  # the batches that it can work on at once

    @abstractmethod
    def translate_batch(self, sentences: Sequence[str], text_only: bool = False) -> list[list[TargetWord]]:
        """Several threads may call at once. With `text_only`, the words need no sources or probabilities."""


class UserTranslator(Protocol):
    def translate(self, sentence: str, /) -> str | Sequence[TargetWord]:
        """Translate one sentence. `TargetWord.sources` are positions in `sentence.split()`."""


AnyTranslator: TypeAlias = str | Path | Translator | UserTranslator | Callable[[str], str | Sequence[TargetWord]]


class PluginTranslator(Plugin, Translator):
    def translate_batch(self, sentences: Sequence[str], text_only: bool = False) -> list[list[TargetWord]]:
        results = map(self.call, sentences)
        return [list(map(TargetWord, result.split()) if isinstance(result, str) else result) for result in results]


def load_translator(
    translator: AnyTranslator | None, to: str, device: Device = "cpu", threads: int | None = None
) -> Translator:
    if translator is None:
        model = next(model for model in TRANSLATORS if model.languages is None or to in model.languages)
        translator = model.name.format(to=to)
    if not isinstance(translator, str | Path):
        return translator if isinstance(translator, Translator) else PluginTranslator(translator, "translate")
    name = str(translator)
    model = next((model for model in TRANSLATORS if model.name.format(to=to) == name), TranslationModel(name))
    loaded: Translator = resolve_name(model.engine)(name, to, device, Cores.of(threads))
    return loaded
