"""Run a detector's ONNX graph on many utterances at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from cslt._internal.model_file import open_runtime
from cslt.values import Segment, Word

BATCH = 2048  # words, with their padding
WINDOW, OVERLAP = 20_000, 200  # words; the graph needs 3 kB a word, and no word affects one 200 away

Scores = dict[str, np.ndarray]  # of one utterance, by the name of the graph's output


@dataclass(frozen=True)
class Session:
    runtime: Any  # onnxruntime's session

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self.runtime.get_modelmeta().custom_metadata_map)

    def score(self, inputs: Mapping[str, np.ndarray], lengths: Sequence[int]) -> list[Scores]:
        """Each input has a row for every word of every utterance, in order."""
        names = [output.name for output in self.runtime.get_outputs()]
        sizes = np.array(lengths, np.int64)
        stops = sizes.cumsum()
        scores: list[Scores] = [{} for _ in lengths]
        for chosen in _batches(lengths):
            width = lengths[chosen[-1]]
            rows = np.minimum((stops - sizes)[chosen, None] + np.arange(width), stops[-1] - 1)
            padded = {name: values[rows] for name, values in inputs.items()} | {"lengths": sizes[chosen]}
            for name, results in zip(names, self.runtime.run(None, padded), strict=True):
                for index, result in zip(chosen, results, strict=True):
                    scores[index][name] = result[: lengths[index] - width or None] if results.ndim > 1 else result
        return scores

    def score_in_windows(self, inputs: Mapping[str, np.ndarray], lengths: Sequence[int]) -> list[Scores]:
        """As `score`, for a whole detector, in flat memory however long an utterance is."""
        if max(lengths) <= WINDOW:
            return self.score(inputs, lengths)
        bounds = pairwise(accumulate(lengths, initial=0))
        return [self._score_long(_rows(inputs, start, stop), stop - start) for start, stop in bounds]

    def _score_long(self, inputs: Mapping[str, np.ndarray], length: int) -> Scores:
        parts: defaultdict[str, list[np.ndarray]] = defaultdict(list)
        for start in range(0, length, WINDOW):
            first, last = max(start - OVERLAP, 0), min(start + WINDOW + OVERLAP, length)
            [scores] = self.score(_rows(inputs, first, last), [last - first])
            own = slice(start - first, start - first + WINDOW if start + WINDOW < length else None)
            for name, values in scores.items():
                parts[name].append(values[own] if values.ndim else values)
        return {name: np.hstack(each) if each[0].ndim else np.max(each) for name, each in parts.items()}


def open_session(model: bytes) -> Session:
    return Session(open_runtime(model))


def transcript_inputs(words: Sequence[Word]) -> dict[str, np.ndarray]:
    """What a self-contained detector takes. None becomes NaN."""
    return {
        "words": np.array([word.text for word in words], object),
        "confidence": np.array([word.confidence for word in words], np.float32),
        "start": np.array([word.start for word in words], np.float32),
        "end": np.array([word.end for word in words], np.float32),
    }


def _rows(inputs: Mapping[str, np.ndarray], start: int, stop: int) -> dict[str, np.ndarray]:
    return {name: values[start:stop] for name, values in inputs.items()}


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """The positions of utterances of like length, the longest last."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > BATCH:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def has_confidences(words: Iterable[Word]) -> bool:
    return any(word.confidence is not None and 0 < word.confidence < 1 for word in words)


def without_placeholders(segment: Segment, trust_unit_confidence: bool) -> Segment:
    """A recogniser that has no confidences often writes 0 or 1 for every word. Those become missing.

    With `trust_unit_confidence`, all ones are kept: the same recogniser has given other values elsewhere.
    """
    given = {word.confidence for word in segment.words} - {None}
    if not given or given - {0, 1} or (trust_unit_confidence and 1 in given):
        return segment
    return replace(segment, words=tuple(replace(word, confidence=None) for word in segment.words))
