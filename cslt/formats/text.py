"""UTF-8 text as lines or as JSON, from a plain file, a gzipped one, or "-" for standard input."""

import gzip
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeAlias

from cslt._internal.writing import STANDARD_STREAM
from cslt.errors import InputError

BLOCK = 2**17  # bytes
LONGEST_LINE = 2**28

BinaryFile: TypeAlias = IO[bytes] | gzip.GzipFile

JSON_LINES = (".jsonl", ".json", ".ndjson")
SPACE = re.compile(r"\s*")


def read_lines(path: Path, keep_blank: bool = False, any_ending: bool = False) -> Iterator[tuple[str, str]]:
    """Yield each line with its place, such as "dev.jsonl, line 3", for messages about it.

    With `any_ending`, a lone carriage return ends a line too. In line-aligned files, that would put them out of step.
    """
    with _opened(path) as file:
        yield from lines_of(file, name_of(path), keep_blank, any_ending)


def lines_of(
    file: BinaryFile, name: str, keep_blank: bool = False, any_ending: bool = False
) -> Iterator[tuple[str, str]]:
    lines: Iterator[bytes] = iter(partial(file.readline, LONGEST_LINE), b"")
    for number, line in enumerate(chain.from_iterable(map(bytes.splitlines, lines)) if any_ending else lines, 1):
        place = f"{name}, line {number}"
        if len(line) == LONGEST_LINE:
            raise InputError(f"{place}: it is over the limit of {LONGEST_LINE:,} bytes")
        try:
            if "\0" in (text := line.decode("utf-8-sig")):  # as in UTF-16
                raise UnicodeError
        except UnicodeError:
            raise InputError(f"{place}: not UTF-8 text") from None
        if keep_blank or text.strip():
            yield place, text.rstrip("\r\n")


def read_line_blocks(path: Path) -> Iterator[bytes]:
    """Whole lines, undecoded, a few thousand at a time. The last gets a newline if it lacks one."""
    with _opened(path) as file:
        while data := file.read(BLOCK):
            data += (rest := file.readline(LONGEST_LINE))
            if len(rest) == LONGEST_LINE:
                raise InputError(f"{name_of(path)}: it has a line of more than {LONGEST_LINE:,} bytes")
            yield data if data.endswith(b"\n") else data + b"\n"


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_STREAM else str(path)


def format_suffix(path: Path) -> str:
    """The suffix that says what a file holds: ".tsv" for "pairs.TSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem_of(path: Path) -> str:
    """The name alone: "call" for "call.json.gz"."""
    stem = "stdin" if path == STANDARD_STREAM else Path(path.stem if path.suffix.lower() == ".gz" else path.name).stem
    return os.fsencode(stem).decode(errors="replace")


@contextmanager
def _opened(path: Path) -> Iterator[BinaryFile]:
    try:
        if path == STANDARD_STREAM:
            yield sys.stdin.buffer
        else:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                yield file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name_of(path)}: {getattr(error, 'strerror', None) or error}") from error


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
