"""Share the machine's cores among streams of work."""

import os
import signal
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache, lru_cache, partial, wraps
from itertools import islice
from multiprocessing import parent_process
from queue import Queue
from threading import Lock, Thread
from typing import Any, TypeVar

from cslt.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# A decoding step is so short that threads mostly wait for each other: workers side by side do more.
THREADS_PER_WORKER = min(max(CORES // 2, 1), 4)
WORKERS = min(CORES // THREADS_PER_WORKER, 8)
PROCESSES = min(CORES, 8)  # for work on one thread


def keep_blas_to_one_thread() -> None:
    """For a command, before NumPy is imported. After each small product, its threads would spin on the other cores."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], workers: int = WORKERS) -> Iterator[Result]:
    """`map` on threads, reading only a few items ahead so that memory stays flat."""
    return _in_order(ThreadPoolExecutor(workers), function, items, ahead=2 * workers)


def worker_map(function: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """As `ordered_map`, on processes that are each given the function once.

    The first item is done here: a small job then starts no process, and forked ones share what it loaded.
    """
    remaining = iter(items)
    yield from map(function, islice(remaining, 1 if workers > 1 else None))
    if workers > 1:
        pool = ProcessPoolExecutor(workers, initializer=_take_on, initargs=(function,))
        try:
            yield from _in_order(pool, _work, remaining, ahead=4 * workers)
        except BrokenExecutor as error:
            raise InputError("a worker process was killed, perhaps for lack of memory") from error


def process_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterable[Result]:
    """`map` on processes, for long work that holds the interpreter's lock.

    Unlike `worker_map`'s, they start afresh, since a fork would not bring along the threads of a loaded model.
    """
    from joblib import Parallel, delayed  # comes with the training extra

    results: Iterable[Result] = Parallel(WORKERS, return_as="generator")(map(delayed(function), items))
    return results


def shared(latest: int) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """As `lru_cache`, but a thread that wants what another is working out waits for it."""

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        slot_for = lru_cache(latest)(lambda *arguments: (Lock(), cache(partial(function, *arguments))))
        finding = Lock()

        @wraps(function)
        def call(*arguments: Hashable) -> Result:
            with finding:
                working, result = slot_for(*arguments)
            with working:
                return result()

        return call

    return decorate


def read_ahead(items: Iterable[Item], most: int) -> Iterator[Item]:
    """Take items on a thread of their own, so that a live source is never kept waiting. It does not delay an exit."""
    waiting: Queue[tuple[Item] | Exception | None] = Queue(most)

    def take() -> None:
        try:
            for item in items:
                waiting.put((item,))
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    Thread(target=take, daemon=True).start()
    while (taken := waiting.get()) is not None:
        if isinstance(taken, Exception):
            raise taken
        yield taken[0]


def batched(items: Iterable[Item], size: Callable[[Item], int], enough: int) -> Iterator[list[Item]]:
    """Runs of items, each ending once their sizes add up to `enough`."""
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= enough:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _in_order(
    pool: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            while pending and (len(pending) > ahead or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


_job: list[Callable[[Any], Any]] = []  # in a worker process


def _take_on(function: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent winds the pool up
    Thread(target=_end_with_parent, daemon=True).start()
    _job.append(function)


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(item: Any) -> Any:
    return _job[0](item)
