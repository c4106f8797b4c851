"""Translators: the protocol that a user's own meets, and the choice of a built-in one."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol, TypeAlias

from cslt._internal.plugins import Plugin
from cslt.translators.neural import T5_LANGUAGES, NeuralTranslator
from cslt.values import Device, TargetWord


class Translator(Protocol):
    def translate(self, sentence: str, /) -> str | Sequence[TargetWord]:
        """Translate one sentence. `TargetWord.sources` are positions in `sentence.split()`."""


AnyTranslator: TypeAlias = str | Path | Translator | Callable[[str], str | Sequence[TargetWord]]


class BatchTranslator(Protocol):
    """What the pipeline calls, from several threads at once."""

    name: str

    def translate_batch(self, sentences: Sequence[str]) -> list[list[TargetWord]]: ...


class PluggedTranslator(Plugin):
    def translate_batch(self, sentences: Sequence[str]) -> list[list[TargetWord]]:
        results = map(self.call, sentences)
        return [list(map(TargetWord, result.split()) if isinstance(result, str) else result) for result in results]


def load_translator(translator: AnyTranslator | None, to: str, device: Device = "cpu") -> BatchTranslator:
    if translator is None:
        translator = "google-t5/t5-small" if to in T5_LANGUAGES else f"Helsinki-NLP/opus-mt-en-{to}"
    if isinstance(translator, str | Path):
        return NeuralTranslator(translator, to, device)
    return translator if isinstance(translator, NeuralTranslator) else PluggedTranslator(translator, "translate")
