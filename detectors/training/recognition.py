"""Recognise and force-align training recordings, and keep the results."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cslt._internal.cache import cached_map, file_stamp
from cslt._internal.executor import Cores, parallel_map
from cslt.phonetics.forced_alignment import AlignedWord, Aligner, Phone
from cslt.phonetics.lexicon import frequencies, lexicon
from cslt.phonetics.pronunciation import spoken_words
from cslt.pipeline import Pipeline
from cslt.recognisers.sphinx import Sphinx
from cslt.text.alignment import find_errors
from cslt.text.ngrams import write_trigram
from cslt.values import SAMPLE_RATE, Clip, Rival, Segment, Word
from detectors.training.utterances import TrainingRecording, TrainingUtterance

ONE_CORE_EACH = {"sphinx"}  # it holds the GIL, so only processes can share the work
RAREST_WORD = 1e-6  # leaves about 30,000

Sentences = list[list[str]]


def recognise(recordings: Sequence[TrainingRecording], recogniser: str) -> list[TrainingUtterance]:
    """An utterance for each segment that has words."""

    def compute(missing: list[TrainingRecording]) -> Iterable[list[Segment]]:
        if recogniser in ONE_CORE_EACH:
            return parallel_map(_Worker(recogniser), missing, Cores.of().processes, "spawn")
        return _listen(Pipeline(None, recogniser), missing)

    return _labelled(f"recognising with {recogniser}", file_stamp(recogniser), recordings, compute)


def jackknife(
    recordings: Sequence[TrainingRecording], folds: int, background: Sequence[str]
) -> list[TrainingUtterance]:
    """Chen et al.'s training errors: decode each fold with a language model that lacks its text and rarest words."""
    fold_of = {recording: index * folds // len(recordings) for index, recording in enumerate(recordings)}

    def compute(missing: list[TrainingRecording]) -> Iterator[list[Segment]]:
        general = list(map(spoken_words, background))

        def job(fold: int) -> tuple[list[TrainingRecording], Sentences, Sentences]:
            own, others = (
                [spoken_words(each.text or "") for each in recordings if (fold_of[each] == fold) == inside]
                for inside in (True, False)
            )
            return [each for each in missing if fold_of[each] == fold], own, others + general

        jobs = map(job, sorted({fold_of[each] for each in missing}))
        return chain.from_iterable(parallel_map(_decode_fold, jobs, Cores.of().processes, "spawn"))

    texts = sha256(repr((folds, [each.text for each in recordings], background)).encode()).digest()
    return _labelled("jack-knifing", texts, recordings, compute)


def fold_vocabulary(own: Sentences, others: Sentences) -> dict[str, float]:
    """Words with their prior frequencies, less the fold's singletons: those said once there, and nowhere else."""
    elsewhere = set(chain.from_iterable(others))
    singletons = {word for word, count in Counter(chain.from_iterable(own)).items() if count == 1} - elsewhere
    shares = frequencies()
    return {
        word: shares.get(word, 0)
        for word in lexicon()
        if word not in singletons and (word in elsewhere or shares.get(word, 0) >= RAREST_WORD)
    }


def align_references(recordings: Sequence[TrainingRecording]) -> list[list[AlignedWord] | None]:
    """Force-align what was really said. The clean sound is used, since degrading it moves no word."""
    saved = cached_map(
        "aligning references",
        [replace(recording, degradation=None) for recording in recordings],
        lambda recording: (recording.fingerprint(), recording.text),
        lambda missing: parallel_map(_align, missing, Cores.of().processes, "spawn"),
        made_by=__name__,
    )
    return [words and [tuple(Phone(*phone) for phone in word) for word in words if word] for words in saved]


@dataclass
class _Worker:
    """Recognises in a process of its own, where it loads the model once."""

    recogniser: str

    def __call__(self, recording: TrainingRecording) -> list[Segment]:
        return next(_listen(self._pipeline, [recording]))

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(None, self.recogniser, threads=1)


def _decode_fold(job: tuple[list[TrainingRecording], Sentences, Sentences]) -> list[list[Segment]]:
    recordings, own, others = job
    with TemporaryDirectory() as folder:
        write_trigram(others, fold_vocabulary(own, others), path := Path(folder, "fold.arpa"))
        return list(_listen(Pipeline(None, Sphinx("sphinx", language_model=path), threads=1), recordings))


def _listen(pipeline: Pipeline, recordings: Iterable[TrainingRecording]) -> Iterator[list[Segment]]:
    streams = pipeline.stream_many((recording.samples(), SAMPLE_RATE) for recording in recordings)
    return ([segment for turn in stream for segment in turn.segments] for stream in streams)


def _align(recording: TrainingRecording) -> list[AlignedWord] | None:
    return Aligner().align(Clip(recording.samples()), (recording.text or "").replace("-", " ").split())


def _labelled(
    job: str,
    models: object,
    recordings: Sequence[TrainingRecording],
    compute: Callable[[list[TrainingRecording]], Iterable[list[Segment]]],
) -> list[TrainingUtterance]:
    """`models` is whatever else the results depend on."""
    saved = cached_map(
        job,
        recordings,
        lambda recording: (models, recording.fingerprint()),
        lambda missing: (list(map(_as_json, segments)) for segments in compute(missing)),
        made_by=__name__,
    )
    return [each for pair in zip(recordings, saved, strict=True) for each in _utterances(*pair)]


def _as_json(segment: Segment) -> dict[str, Any]:
    assert segment.clip
    bounds = [round(time * SAMPLE_RATE) for time in (segment.clip.start, segment.clip.end)]
    return {"words": list(map(asdict, segment.words)), "clip": bounds, "language": segment.language}


def _utterances(recording: TrainingRecording, saved: Sequence[dict[str, Any]]) -> Iterator[TrainingUtterance]:
    def word(rivals: list[dict[str, Any]] | None, **fields: Any) -> Word:
        return Word(**fields, rivals=None if rivals is None else tuple(Rival(**rival) for rival in rivals))

    reference, speaker, start = recording.text or "", recording.speaker or str(recording.id), 0
    wrong, dropped = find_errors(reference, [fields["text"] for each in saved for fields in each["words"]])
    for each in saved:
        segment = Segment(tuple(word(**fields) for fields in each["words"]), language=each["language"])
        stop = start + len(segment.words)
        labels = wrong[start:stop], dropped[start : stop + 1]
        yield TrainingUtterance(segment, reference, speaker, *labels, recording, tuple(each["clip"]))
        start = stop
