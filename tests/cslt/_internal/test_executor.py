import os
import time
from concurrent.futures import ThreadPoolExecutor
from operator import call

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cslt import InputError
from cslt._internal.executor import Cores, ProcessLocal, parallel_map


def test_threads_keep_order_and_read_only_a_little_ahead():
    numbers = iter(range(10_000))
    results = parallel_map(lambda number: time.sleep(0.002 * (number % 3)) or number, numbers, workers=3)
    assert [next(results) for _ in range(20)] == list(range(20))
    assert next(numbers) < 30


@pytest.mark.parametrize("pool", ["thread", "fork", "spawn"])
def test_every_pool_is_map_faults_included(pool):
    results = parallel_map(int, [*map(str, range(30)), "thirty"], 2, pool)
    assert [next(results) for _ in range(30)] == list(range(30))
    with pytest.raises(ValueError, match="thirty"):
        next(results)


@pytest.mark.parametrize(("workers", "pool", "here"), [(1, "spawn", 4), (2, "fork", 1), (2, "spawn", 0)])
def test_where_the_work_is_done(workers, pool, here):
    assert list(parallel_map(call, [os.getpid] * 4, workers, pool)).count(os.getpid()) == here


def test_a_killed_worker_is_reported():
    with pytest.raises(InputError, match="worker process was killed"):
        list(parallel_map(os._exit, [1], 2, "spawn"))


@given(st.integers(1, 300))
def test_workers_never_take_more_cores_than_they_were_given(threads):
    cores = Cores.of(threads)
    assert min(threads, 32) / 2 < cores.workers * cores.threads_per_worker <= threads


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2"])
def test_a_bad_number_of_threads_is_refused(threads):
    with pytest.raises(InputError, match="threads should be a whole number"):
        Cores.of(threads)


def test_threads_share_one_value_and_a_fault_is_not_kept():
    calls = []

    def make():
        calls.append(None)
        time.sleep(0.02)
        return 1 / (len(calls) - 1)

    value = ProcessLocal(make)
    with pytest.raises(ZeroDivisionError):
        value.get()
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(ProcessLocal.get, [value] * 6)) == [1] * 6
