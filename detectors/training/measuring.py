"""Measure the evidence for many examples. What is slow is done on every core, and kept."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby

import numpy as np

from cslt._internal.cache import cached_map
from cslt._internal.executor import process_map
from detectors import evidence
from detectors.evidence import SOURCES, Measured
from detectors.training.corpus import Example

Saved = dict[str, list[float]]


def measure_examples(examples: Sequence[Example], sources: Sequence[str]) -> list[list[Measured]]:
    """The evidence for each segment of each example."""
    slow = [source for source in sources if SOURCES[source].is_slow]
    quick = [source for source in sources if source not in slow]
    jobs = [(example, source) for example in examples for source in slow]
    saved = iter(cached_map("measuring", jobs, _key, _measure_jobs))

    results = [[evidence.measure_all(quick, segment) for segment in example.segments] for example in examples]
    for segments in results:
        for _ in slow:
            for measured, columns in zip(segments, next(saved), strict=True):
                measured |= {name: np.array(values, np.float32) for name, values in columns.items()}
    return results


def _key(job: tuple[Example, str]) -> object:
    example, source = job
    return source, example.take.fingerprint(), example.clip_bounds, [word.text for word in example.words]


def _measure_jobs(jobs: list[tuple[Example, str]]) -> Iterator[list[Saved]]:
    evidence.prepare({source for _, source in jobs})  # so that the workers find every model downloaded
    by_example = (list(group) for _, group in groupby(jobs, key=lambda job: id(job[0])))
    return chain.from_iterable(process_map(_measure_one_example, by_example))


def _measure_one_example(jobs: list[tuple[Example, str]]) -> list[list[Saved]]:
    segments = jobs[0][0].with_clips()
    return [
        [{name: values.tolist() for name, values in evidence.measure(source, segment).items()} for segment in segments]
        for _, source in jobs
    ]
