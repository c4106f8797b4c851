"""The lines of a UTF-8 text file: plain, gzipped, or "-" for standard input."""

import gzip
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, TypeAlias

from cslt.errors import InputError
from cslt.writing import STANDARD_STREAM

BLOCK = 2**17  # bytes
LONGEST_LINE = 2**28

Source: TypeAlias = IO[bytes] | gzip.GzipFile


def read_lines(path: Path, keep_blank: bool = False, any_ending: bool = False) -> Iterator[tuple[str, str]]:
    """Yield each line with its place, such as "dev.jsonl, line 3", for messages about it.

    With `any_ending`, a lone carriage return ends a line too. In line-aligned files, that would put them out of step.
    """
    with _opened(path) as file:
        yield from lines_of(file, name_of(path), keep_blank, any_ending)


def lines_of(file: Source, name: str, keep_blank: bool = False, any_ending: bool = False) -> Iterator[tuple[str, str]]:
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


def kind_of(path: Path) -> str:
    """The suffix that says what a file holds: ".tsv" for "pairs.TSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem_of(path: Path) -> str:
    """The name alone: "call" for "call.json.gz"."""
    stem = "stdin" if path == STANDARD_STREAM else Path(path.stem if path.suffix.lower() == ".gz" else path.name).stem
    return os.fsencode(stem).decode(errors="replace")


@contextmanager
def _opened(path: Path) -> Iterator[Source]:
    try:
        if path == STANDARD_STREAM:
            yield sys.stdin.buffer
        else:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                yield file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name_of(path)}: {getattr(error, 'strerror', None) or error}") from error
