"""JSON Lines, plain or gzipped."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cslt.errors import InputError
from cslt.formats.lines import read_lines


def read_json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each object with its place in the file."""
    for place, line in read_lines(path):
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            raise InputError(f"{place}: not JSON ({error.msg})") from None
        if not isinstance(record, dict):
            raise InputError(f"{place}: expected one JSON object on each line")
        yield place, record
