"""Parts of speech and the chance of being in a name, from maximum-entropy models of each word's context."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cslt._internal.executor import Cores
from cslt._internal.model_file import ModelFile
from cslt.phonetics.lexicon import zipf
from cslt.text.tokens import run_together
from detectors.evidence.analysis import Analysis, Columns, Reads, Source, Step, logit
from detectors.evidence.maxent import Features, Maxent

TAGGER, TAGGER_WEIGHTS = "tagger", Path(__file__).parents[1] / "weights/tagger.safetensors"
ENTITIES, ENTITY_WEIGHTS = "entities", Path(__file__).parents[1] / "weights/entities.safetensors"
NAME = "name"
TAGS = ("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "SCONJ", "VERB")


class Tagged(NamedTuple):
    contexts: list[Features]
    tags: list[str]  # Universal Dependencies'

    def with_tags(self) -> list[Features]:
        """Each word's context, with its own tag and its neighbours'."""
        padded = ["^", *self.tags, "$"]
        return [
            {**context, **{f"tag{place}={tag}": 1.0 for place, tag in enumerate(padded[index : index + 3], -1)}}
            for index, context in enumerate(self.contexts)
        ]


class Tagging(Step[Tagged]):
    reads = Reads.SPELLING

    def __init__(self, cores: Cores) -> None:
        self._tagger = Maxent(ModelFile.read(TAGGER_WEIGHTS, TAGGER))

    def compute(self, analysis: Analysis) -> Tagged:
        return tag(analysis.texts, self._tagger)


class PartOfSpeech(Source):
    uses = (Tagging,)

    def compute(self, analysis: Analysis) -> Columns:
        return {name: [each == name for each in analysis[Tagging].tags] for name in TAGS}


class Entities(Source):
    """The chance that each word is part of a name: names are what recognisers most often lack."""

    uses = (Tagging,)

    def __init__(self, cores: Cores) -> None:
        self._model = Maxent(ModelFile.read(ENTITY_WEIGHTS, ENTITIES))

    def compute(self, analysis: Analysis) -> Columns:
        return {"name": logit(self._model.posterior(analysis[Tagging].with_tags(), NAME))}


def tag(words: Sequence[str], tagger: Maxent) -> Tagged:
    contexts = lexical_context(words)
    return Tagged(contexts, [tagger.classes[best] for best in tagger.posteriors(contexts).argmax(axis=1)])


def lexical_context(words: Sequence[str]) -> list[Features]:
    plain = ["^", "^", *(run_together(word) for word in words), "$", "$"]
    is_cased = any(word != word.lower() for word in words)
    shapes = ["^", *(_shape(word) if is_cased else "uncased" for word in words), "$"]
    contexts: list[Features] = []
    for index in range(len(words)):
        around, (before, shape, after) = plain[index : index + 5], shapes[index : index + 3]
        word = around[2]
        names = [
            *(f"word{place}={each}" for place, each in enumerate(around, -2)),
            *(f"ends={word[-length:]}" for length in (1, 2, 3)),
            f"previous_ends={around[1][-2:]}",
            f"next_ends={around[3][-2:]}",
            f"shape={shape} after {before}",
            f"shape={shape} before {after}",
            f"shape={shape} zipf={int(zipf(word))}",
        ]
        contexts.append(dict.fromkeys(names, 1.0))
    return contexts


def _shape(word: str) -> str:
    kinds = "".join("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word)
    return re.sub(r"(.)\1+", r"\1", kinds)
