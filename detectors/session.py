"""Run a detector's ONNX graph on many utterances at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

from cslt import Word
from cslt.runtime import open_runtime

SHIPPED = Path(__file__).parent / "models"
BATCH = 2048  # words, with their padding

Scores = dict[str, np.ndarray]  # of one utterance, by the name of the graph's output


@dataclass(frozen=True)
class Session:
    runtime: onnxruntime.InferenceSession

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
