from concurrent.futures import ThreadPoolExecutor
from time import sleep

import pytest

from cslt._internal.executor import shared


def test_threads_share_one_result_and_only_the_latest_are_kept():
    calls = []

    @shared(latest=2)
    def slowly(item):
        calls.append(item)
        sleep(0.05)
        return 2 * item

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(slowly, [1, 2] * 3)) == [2, 4] * 3
    assert sorted(calls) == [1, 2]
    assert list(map(slowly, [3, 4, 1])) == [6, 8, 2]
    assert calls[2:] == [3, 4, 1]


def test_a_fault_is_met_again_by_the_next_caller():
    divide = shared(latest=1)(lambda number: 1 / number)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            divide(0)
