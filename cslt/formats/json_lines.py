"""JSON Lines and JSON, plain or gzipped."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cslt.errors import InputError
from cslt.formats.lines import read_lines

SPACE = re.compile(r"\s*")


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


def parse_documents(lines: Iterator[tuple[str, str]]) -> Iterator[tuple[str, object]]:
    """JSON values one after another, each with its place. They stream for as long as each has a line to itself."""
    for place, line in lines:
        if line.strip():
            try:
                document = json.loads(line)
            except (ValueError, RecursionError):
                yield from _across_lines(place, "\n".join([line, *(text for _, text in lines)]))
            else:
                yield place, document


def _across_lines(place: str, text: str) -> Iterator[tuple[str, object]]:
    name, _, first = place.rpartition(" ")
    decoder, start, stop, number = json.JSONDecoder(), 0, 0, int(first)
    while (blank := SPACE.match(text, stop)) and blank.end() < len(text):
        number, start = number + text.count("\n", start, blank.end()), blank.end()
        try:
            document, stop = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{name} {int(first) + error.lineno - 1}: not JSON ({error.msg})") from None
        except (ValueError, RecursionError):
            raise InputError(f"{name} {number}: JSON that is nested too deeply, or has an endless number") from None
        yield f"{name} {number}", document
