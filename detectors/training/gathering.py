"""Recognise, translate, measure and label a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from cslt import Segment
from cslt.training.recipes import DataFolders
from detectors.evidence import Measured, as_features
from detectors.training.corpus import Example, Take, recognise
from detectors.training.jackknife import jackknife
from detectors.training.labelled import Labelled
from detectors.training.measuring import measure_examples
from detectors.training.settings import CorpusSettings, DetectorSettings
from detectors.training.translating import translated_and_kept


@dataclass(frozen=True)
class Heard:
    """A recognised segment, with its evidence and the truth about it."""

    take: Take
    segment: Segment
    measured: Measured
    wrong: list[bool | None]
    dropped: list[bool]
    sets_thresholds: bool

    @property
    def speaker(self) -> str:
        return self.take.speaker

    def labelled(self, columns: Sequence[str], sets_thresholds: bool) -> Labelled:
        features = as_features(self.measured, columns, len(self.wrong))
        confidence = np.array([word.confidence for word in self.segment.words], float)
        wrong, dropped = np.array(self.wrong, bool), np.array(self.dropped)
        return Labelled(features, wrong, dropped, self.speaker, sets_thresholds, confidence)


def gather(corpus: CorpusSettings, settings: DetectorSettings, data: DataFolders) -> list[Heard]:
    takes = corpus.takes(data)
    sources = [source for source in settings.evidence if source not in corpus.without]
    recogniser = corpus.recogniser or settings.recogniser
    examples = jackknife(takes, corpus.jackknife, data) if corpus.jackknife else recognise(takes, recogniser)
    if "translation" in sources:
        segments = iter(
            translated_and_kept([s for each in examples for s in each.segments], settings.translator, settings.to)
        )
        examples = [replace(each, segments=tuple(islice(segments, len(each.segments)))) for each in examples]
    return [
        heard
        for example, measured in zip(examples, measure_examples(examples, sources), strict=True)
        for heard in _by_segment(example, measured, corpus.sets_thresholds)
    ]


def _by_segment(example: Example, evidence: Sequence[Measured], sets_thresholds: bool) -> Iterator[Heard]:
    (wrong, dropped), start = example.errors, 0
    for segment, measured in zip(example.segments, evidence, strict=True):
        stop = start + len(segment.words)
        yield Heard(example.take, segment, measured, wrong[start:stop], dropped[start : stop + 1], sets_thresholds)
        start = stop
