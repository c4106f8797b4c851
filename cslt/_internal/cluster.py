"""`map` beyond one machine, on Ray Data."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

import ray
from ray import cloudpickle

from cslt.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

ITEMS_PER_CORE = 32  # in flight at once, so that memory stays flat


def ray_map(address: str, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """In order. Ray does the work of a lost worker again; an `InputError` in one is raised here."""
    with _connected(address):
        shared = [ray.put(cloudpickle.dumps(function))]  # in a list, or Ray would fetch it for every task
        remaining = iter(items)
        while window := list(islice(remaining, ITEMS_PER_CORE * max(int(ray.cluster_resources().get("CPU", 1)), 1))):
            rows = [{"index": index, "item": cloudpickle.dumps(item)} for index, item in enumerate(window)]
            with redirect_stdout(sys.stderr):
                dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
                done = dataset.map(_apply, fn_args=[shared]).take_all()
            for row in sorted(done, key=lambda row: row["index"]):
                if isinstance(result := cloudpickle.loads(row["result"]), InputError):
                    raise result
                yield result


@contextmanager
def _connected(address: str) -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise InputError(f"{address}: cannot reach Ray ({str(error).strip().splitlines()[0]})") from error
    try:
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        yield
    finally:
        ray.shutdown()


def _apply(row: dict[str, Any], shared: list[Any]) -> dict[str, Any]:
    try:
        result = _function(shared[0])(cloudpickle.loads(row["item"]))
    except InputError as error:
        result = error
    return {"index": row["index"], "result": cloudpickle.dumps(result)}


@lru_cache(maxsize=1)
def _function(reference: Any) -> Any:
    """Each worker loads the models once."""
    return cloudpickle.loads(ray.get(reference))
