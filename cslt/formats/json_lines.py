"""JSON Lines and JSON, plain or gzipped."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cslt.errors import InputError
from cslt.formats.lines import read_lines

JSON_LINES = (".jsonl", ".json", ".ndjson")
SPACE = re.compile(r"\s*")


def read_json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each object with its place in the file. They may also be indented, or in one list."""
    for place, document in read_documents(path):
        items = enumerate(document, 1) if isinstance(document, list) else [(0, document)]
        for number, record in items:
            if not isinstance(record, dict):
                raise InputError(f"{place}: expected one JSON object on each line")
            yield f"{place}, item {number}" if number else place, record


def read_documents(path: Path) -> Iterator[tuple[str, object]]:
    return parse_documents(read_lines(path, keep_blank=True, any_ending=True))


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
            line = int(first) + error.lineno - 1
            opened = f", in what begins on line {number}" if line != number else ""
            raise InputError(f"{name} {line}: not JSON ({error.msg}{opened})") from None
        except (ValueError, RecursionError):
            raise InputError(f"{name} {number}: JSON that is nested too deeply, or has an endless number") from None
        yield f"{name} {number}", document
