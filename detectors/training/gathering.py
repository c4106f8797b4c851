"""Measure and label the corpora that a recipe names."""

from collections.abc import Iterator, Sequence

import numpy as np

from cslt.recipes import DataFolders
from detectors import evidence
from detectors.training.corpus import Example, read_takes, recognise
from detectors.training.labelled import Labelled
from detectors.training.recipe import DetectorSettings

Measured = dict[str, np.ndarray]


def gather(settings: DetectorSettings, data: DataFolders) -> tuple[list[Labelled], list[str]]:
    """The labelled utterances, and the names of their columns."""
    takes = [read_takes(data.find(corpus.manifest), corpus.every, corpus.degrade) for corpus in settings.corpora]
    examples = [recognise(each, settings.recogniser) for each in takes]
    measured = [measure(each, settings.evidence) for each in examples]
    columns = sorted({name for corpus in measured for example in corpus for segment in example for name in segment})
    none_is_marked = not any(corpus.sets_thresholds for corpus in settings.corpora)
    return [
        utterance
        for corpus, its_examples, its_measures in zip(settings.corpora, examples, measured, strict=True)
        for example, segments in zip(its_examples, its_measures, strict=True)
        for utterance in label(example, segments, columns, corpus.sets_thresholds or none_is_marked)
    ], columns


def measure(examples: Sequence[Example], sources: Sequence[str]) -> list[list[Measured]]:
    return [
        [
            {k: v for source in sources for k, v in evidence.measure(source, segment).items()}
            for segment in example.segments
        ]
        for example in examples
    ]


def label(
    example: Example, measured: Sequence[Measured], columns: Sequence[str], sets_thresholds: bool
) -> Iterator[Labelled]:
    wrong, dropped = np.array(example.errors.wrong, bool), np.array(example.errors.dropped)
    recording, start = example.take.recording, 0
    for segment, values in zip(example.segments, measured, strict=True):
        stop = start + len(segment.words)
        features = evidence.as_features(values, columns, stop - start)
        speaker = recording.speaker or str(recording.id)
        yield Labelled(features, wrong[start:stop], dropped[start : stop + 1], speaker, sets_thresholds)
        start = stop
