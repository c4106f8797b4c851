"""Share the machine's cores among streams of work."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# A decoding step is so short that threads mostly wait for each other: workers side by side do more.
THREADS_PER_WORKER = min(max(CORES // 2, 1), 4)
WORKERS = min(CORES // THREADS_PER_WORKER, 8)


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], workers: int = WORKERS) -> Iterator[Result]:
    """`map` on threads, reading only a few items ahead so that memory stays flat."""
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            while pending and (len(pending) > 2 * workers or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def process_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterable[Result]:
    """`map` on processes, for work that holds the interpreter's lock."""
    from joblib import Parallel, delayed  # comes with the training extra

    results: Iterable[Result] = Parallel(WORKERS, return_as="generator")(map(delayed(function), items))
    return results
