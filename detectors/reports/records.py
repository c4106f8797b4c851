"""JSON Lines, as `cslt translate --json` writes them."""

import json
from collections.abc import Iterable, Iterator

from detectors.reports import Flagged

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def write(results: Iterable[Flagged]) -> Iterator[str]:
    return (f"{_encode(result.to_record())}\n" for result in results)
