"""Share cores among streams of work. Nothing here outlives the call or the object that uses it."""

import ctypes
import os
import signal
import sys
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from multiprocessing import get_context, parent_process
from numbers import Integral
from queue import Queue
from threading import Lock, Thread
from typing import Any, Generic, Literal, Self, TypeVar

from cslt.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_WORKERS, MOST_THREADS_PER_WORKER = 8, 4


@dataclass(frozen=True)
class Cores:
    """A number of cores, divided among workers. A decoding step is too short to share among many threads."""

    count: int

    @classmethod
    def of(cls, threads: int | None = None) -> Self:
        """By default, all that this process may use."""
        if threads is None:
            return cls(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
        if not isinstance(threads, Integral) or threads < 1:
            raise InputError(f"threads should be a whole number of 1 or more, not {threads!r}")
        return cls(int(threads))

    @property
    def threads_per_worker(self) -> int:
        return min(max(self.count // 2, 1), MOST_THREADS_PER_WORKER)

    @property
    def workers(self) -> int:
        return min(self.count // self.threads_per_worker, MOST_WORKERS)

    @property
    def processes(self) -> int:
        """For work that has only one thread."""
        return min(self.count, MOST_WORKERS)


class ProcessLocal(Generic[Result]):
    """A value that is made at its first use, and again in a forked child, which inherits none of its threads."""

    def __init__(self, make: Callable[[], Result]) -> None:
        self._make = make
        self._locks: dict[int, Lock] = {}
        self._values: dict[int, Result] = {}
        weakref.finalize(self, _release, self._values)

    def get(self) -> Result:
        with self._locks.setdefault(pid := os.getpid(), Lock()):
            if pid not in self._values:
                self._values[pid] = self._make()
        return self._values[pid]


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    pool: Literal["thread", "fork", "spawn"] = "thread",
) -> Iterator[Result]:
    """`map` in order, reading only a few items ahead so that memory stays flat. One worker is the caller itself.

    Processes are for work that holds the GIL, and each is given the function once. With "fork", the first item is
    done here: a small job then starts no process, and the workers share the tables that it loaded.
    """
    remaining = iter(items)
    if workers == 1:
        yield from map(function, remaining)
    elif pool == "thread":
        yield from _in_order(ThreadPoolExecutor(workers), function, remaining, ahead=2 * workers)
    else:
        yield from map(function, islice(remaining, int(pool == "fork")))
        context = get_context("spawn" if pool == "spawn" else None)  # the platform knows whether it can fork
        processes = ProcessPoolExecutor(workers, context, _start_worker, (function,))
        try:
            yield from _in_order(processes, _work, remaining, ahead=4 * workers)
        except BrokenExecutor as error:
            raise InputError("a worker process was killed, perhaps for lack of memory") from error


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


def _release(values: dict[int, Any]) -> None:
    for pid in values.keys() - {os.getpid()}:  # inherited: its destructor would wait for ever for the parent's threads
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(values[pid]))
    if values.pop(os.getpid(), None) is not None and sys.platform == "linux":
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)  # or glibc would keep the freed memory in its threads' heaps


_job: list[Callable[[Any], Any]] = []  # filled only in a worker process


def _start_worker(function: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent shuts the pool down
    Thread(target=_end_with_parent, daemon=True).start()
    _job.append(function)


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(item: Any) -> Any:
    return _job[0](item)


class Plugin:
    """A user's own function, or their object's method. Calls take turns, since it may not be thread-safe."""

    def __init__(self, component: object, method: str) -> None:
        function = getattr(component, method, component)
        if not callable(function):
            raise TypeError(f"{component!r} is not a function, and has no {method} method")
        self._function: Callable[[Any], Any] = function
        self._lock = Lock()
        self.name = str(getattr(component, "name", None) or getattr(component, "__name__", type(component).__name__))

    def call(self, argument: object) -> Any:
        with self._lock:
            return self._function(argument)
