"""JSON Lines, as `cslt translate --json` writes them."""

from collections.abc import Iterable, Iterator

import orjson

from detectors.reports import Flagged


def write(results: Iterable[Flagged]) -> Iterator[str]:
    return (f"{orjson.dumps(result.to_record()).decode()}\n" for result in results)
