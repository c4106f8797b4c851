"""Prepare a corpus of speech: recognise, label, translate and measure it. What is slow is kept."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from functools import cached_property
from itertools import chain, groupby

import numpy as np

from cslt._internal.cache import cached_map, code_fingerprint, file_stamp
from cslt._internal.executor import Cores, parallel_map
from cslt.errors import InputError
from cslt.formats.corpora import read_recordings
from cslt.training.recipes import DataFolders
from cslt.translators import load_translator
from cslt.translators.segments import translate_stream
from cslt.values import SAMPLE_RATE, Clip, Segment, TargetWord, Translation
from detectors import evidence
from detectors.evidence import SOURCES
from detectors.evidence.analysis import Analysis, Steps
from detectors.training.recognition import jackknife, recognise
from detectors.training.settings import CorpusSettings, DetectorSettings
from detectors.training.utterances import TrainingRecording, TrainingUtterance

Job = tuple[TrainingUtterance, str]  # and a source to measure for it


def read_corpus(corpus: CorpusSettings, data: DataFolders) -> list[TrainingRecording]:
    """With several degradations, each recording gets the next of them in turn."""
    recordings = list(read_recordings(manifest := data.find(corpus.manifest)))[:: corpus.every]
    if untranscribed := [recording.id for recording in recordings if recording.text is None]:
        raise InputError(f'{manifest}: {untranscribed[0]} has no "text" to compare with')
    kinds: Sequence[str | None] = corpus.degrade or [None]
    return [
        TrainingRecording(each.id, each.audio, each.text, each.speaker, kinds[index % len(kinds)])
        for index, each in enumerate(recordings)
    ]


def prepare_corpora(
    corpora: Sequence[CorpusSettings], settings: DetectorSettings, data: DataFolders
) -> list[TrainingUtterance]:
    """Labelled utterances, with the evidence that the settings list."""
    return [each for corpus in corpora for each in _prepare(corpus, settings, data)]


def cached_translations(segments: Sequence[Segment], translator: str, to: str) -> list[Segment]:
    def compute(missing: list[Segment]) -> Iterator[object]:
        for segment in translate_stream(load_translator(translator, to), missing, to):
            assert segment.translation
            yield list(map(astuple, segment.translation.words))

    job, model = f"translating to {to} with {translator}", file_stamp(translator)
    saved = cached_map(job, segments, lambda each: (model, _texts(each)), compute, made_by="cslt.translators.segments")
    return [
        replace(segment, translation=Translation(tuple(TargetWord(*word) for word in words), translator, to))
        for segment, words in zip(segments, saved, strict=True)
    ]


def _prepare(corpus: CorpusSettings, settings: DetectorSettings, data: DataFolders) -> list[TrainingUtterance]:
    recordings = read_corpus(corpus, data)
    sources = [source for source in settings.evidence if source not in corpus.without]
    if corpus.jackknife:
        background = [text for each in corpus.jackknife.background for text in each.read(data)]
        utterances = jackknife(recordings, corpus.jackknife.folds, background)
    else:
        utterances = recognise(recordings, corpus.recogniser or settings.recogniser)
    if "translation" in sources:
        segments = cached_translations([each.segment for each in utterances], settings.translator, settings.to)
        utterances = [replace(each, segment=segment) for each, segment in zip(utterances, segments, strict=True)]
    return [replace(each, sets_thresholds=corpus.sets_thresholds) for each in _with_evidence(utterances, sources)]


def _with_evidence(utterances: Sequence[TrainingUtterance], sources: Sequence[str]) -> Iterator[TrainingUtterance]:
    slow = [source for source in sources if SOURCES[source].is_slow]
    quick, steps = [source for source in sources if source not in slow], Steps(Cores(1))
    jobs = [(utterance, source) for utterance in utterances for source in slow]
    saved = iter(cached_map("measuring", jobs, _key, _measure_on_every_core, made_by=TrainingRecording.__module__))
    for utterance in utterances:
        measured = evidence.measure(quick, Analysis(utterance.segment, steps))
        for _ in slow:
            measured |= {name: np.array(values, np.float32) for name, values in next(saved).items()}
        yield replace(utterance, evidence=measured)


def _key(job: Job) -> object:
    """With the source's own code, so that changing one source keeps the others' results."""
    (utterance, source), code = job, code_fingerprint(SOURCES[job[1]].source.partition(":")[0])
    assert utterance.recording
    return source, code, utterance.recording.fingerprint(), utterance.clip_bounds, _texts(utterance.segment)


def _measure_on_every_core(jobs: list[Job]) -> Iterator[dict[str, list[float]]]:
    groups = (list(group) for _, group in groupby(jobs, key=lambda job: job[0].recording))
    return chain.from_iterable(parallel_map(_Worker(), groups, Cores.of().processes, "spawn"))


class _Worker:
    """Measures one recording's jobs in a process of its own, where it loads each model once."""

    def __call__(self, jobs: list[Job]) -> list[dict[str, list[float]]]:
        assert jobs[0][0].recording
        samples, results = jobs[0][0].recording.samples(), []
        for (start, stop), group in groupby(jobs, key=lambda job: job[0].clip_bounds):
            utterances, sources = zip(*group, strict=True)
            clip = Clip(samples[start:stop], start / SAMPLE_RATE)
            analysis = Analysis(replace(utterances[0].segment, clip=clip), self._steps)
            for source in sources:
                results.append({name: v.tolist() for name, v in evidence.measure([source], analysis).items()})
        return results

    @cached_property
    def _steps(self) -> Steps:
        return Steps(Cores(1))


def _texts(segment: Segment) -> list[str]:
    return [word.text for word in segment.words]
