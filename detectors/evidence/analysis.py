"""The protocol of a source of evidence, and the `Analysis` that carries what has been computed for a segment."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from enum import IntEnum
from functools import partial
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from cslt._internal.executor import Cores, ProcessLocal
from cslt.values import Segment, Word

Result = TypeVar("Result")
# A value for each word, or one for them all. NaN, None or a column left out means missing.
Columns: TypeAlias = Mapping[str, ArrayLike | list[float | None]]
Measured: TypeAlias = dict[str, np.ndarray]  # by "source.column"

EPSILON = 1e-4


class Reads(IntEnum):
    """How much of a segment a step looks at. That decides how early it can start, and how long its result holds."""

    SOUND = 1
    SPELLING = 2  # and the sound
    EVERYTHING = 3


class Step(ABC, Generic[Result]):
    """Something to compute for a segment. A detector makes one of each, which loads and holds its model."""

    reads: ClassVar[Reads] = Reads.EVERYTHING
    uses: ClassVar[tuple[type["Step[Any]"], ...]] = ()  # the steps whose results it takes from the analysis

    def __init__(self, cores: Cores) -> None:
        self.cores = cores

    @abstractmethod
    def compute(self, analysis: "Analysis") -> Result:
        """Several threads may call at once."""


Source: TypeAlias = Step[Columns]


class Steps:
    """A detector's steps, each made at its first use, and the threads that run the slow ones."""

    def __init__(self, cores: Cores) -> None:
        self.cores = cores
        self.pool = ProcessLocal(partial(ThreadPoolExecutor, cores.count + 1))  # one may be waiting for another step
        self._made: dict[type[Step[Any]], ProcessLocal[Step[Any]]] = {}

    def get(self, step: type[Step[Result]]) -> Step[Result]:
        if step not in self._made:
            self._made.setdefault(step, ProcessLocal(partial(step, self.cores)))
        return self._made[step].get()


class Analysis:
    """A segment, and the results computed for it so far. `analysis[Step]` gives a result, computing it only once."""

    __slots__ = ("_results", "_steps", "segment")

    def __init__(self, segment: Segment, steps: Steps) -> None:
        self.segment, self._steps = segment, steps
        self._results: dict[type[Step[Any]], Future[Any]] = {}

    @property
    def words(self) -> tuple[Word, ...]:
        return self.segment.words

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    def __getitem__(self, step: type[Step[Result]]) -> Result:
        if step not in self._results:
            (done := Future[Result]()).set_result(self._compute(step))
            self._results[step] = done
        result: Result = self._results[step].result()
        return result

    def start(self, step: type[Step[Any]]) -> None:
        """Begin on another thread, as far as the segment allows: it may not have its words yet."""
        for used in step.uses:
            self.start(used)
        is_ready = self.words or step.reads == Reads.SOUND
        if is_ready and step not in self._results and self._steps.cores.count > 1:
            self._results[step] = self._steps.pool.get().submit(self._compute, step)

    def revised(self, segment: Segment) -> "Analysis":
        """The analysis of a later form of the segment. It keeps the results that the change leaves true."""
        other = Analysis(segment, self._steps)
        if segment.clip is self.segment.clip:
            is_same_text = other.texts == self.texts
            unchanged = Reads.EVERYTHING if segment == self.segment else Reads.SPELLING if is_same_text else Reads.SOUND
            other._results = {step: result for step, result in self._results.items() if step.reads <= unchanged}
        return other

    def drop_encodings(self) -> None:
        """Free the results that depend on the sound alone, which are the large ones."""
        self._results = {step: result for step, result in self._results.items() if step.reads > Reads.SOUND}

    def _compute(self, step: type[Step[Result]]) -> Result:
        return self._steps.get(step).compute(self)


def floats(values: Iterable[float | None]) -> np.ndarray:
    return np.array(list(values), dtype=float)


def logit(probabilities: ArrayLike) -> np.ndarray:
    clipped = np.clip(probabilities, EPSILON, 1 - EPSILON)
    return np.asarray(np.log(clipped / (1 - clipped)))


def known_mean(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def by_column(rows: Iterable[Mapping[str, float]]) -> dict[str, np.ndarray]:
    """Turn a row for each word into columns."""
    rows = list(rows)
    return {name: floats(row.get(name) for row in rows) for name in set().union(*rows)}
