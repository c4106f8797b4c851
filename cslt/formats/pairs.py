"""What was said beside what a recogniser wrote: a table, JSON Lines, or two line-aligned files."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from cslt.errors import InputError
from cslt.formats.tables import TABLES, read_columns, read_placed_columns
from cslt.formats.text import JSON_LINES, format_suffix, read_json_lines, read_lines

REFERENCE = ("reference", "ref", "text")
HYPOTHESIS = ("hypothesis", "hyp", "pred_text")


def read_pairs(paths: Sequence[Path]) -> Iterator[tuple[str, str]]:
    """Files of any other kind come in twos: the references, then their hypotheses."""
    plain = [path for path in paths if format_suffix(path) not in TABLES + JSON_LINES]
    if len(plain) % 2:
        raise InputError(f"{plain[-1]}: pairs come in a .tsv, .csv or .jsonl, or in two files: references, hypotheses")
    for path in paths:
        if format_suffix(path) in TABLES:
            yield from ((said, heard) for said, heard in read_columns(path, REFERENCE, HYPOTHESIS))
        elif format_suffix(path) in JSON_LINES:
            for place, row in read_json_lines(path):
                yield _field(row, REFERENCE, place), _field(row, HYPOTHESIS, place)
    for references, hypotheses in zip(plain[::2], plain[1::2], strict=True):
        yield from read_line_pairs(references, hypotheses)


def read_texts(path: Path) -> Iterator[tuple[str, str]]:
    """Each line of a text file, blank ones too, or each reference in a file of pairs; with its place."""
    if format_suffix(path) in TABLES:
        return ((place, text) for place, [text] in read_placed_columns(path, REFERENCE))
    if format_suffix(path) in JSON_LINES:
        return ((place, _field(row, REFERENCE, place)) for place, row in read_json_lines(path))
    return read_lines(path, keep_blank=True)


def _field(row: dict[str, Any], names: Sequence[str], place: str) -> str:
    fields = {name.lower(): value for name, value in row.items()}
    for name in names:
        if isinstance(value := fields.get(name), str | int | float):
            return str(value)
    raise InputError(f"{place}: no text under {' or '.join(names)}")


def read_line_pairs(one: Path, other: Path) -> Iterator[tuple[str, str]]:
    """Blank lines count, except past the end of the shorter file."""
    files = [(text for _, text in read_lines(path, keep_blank=True)) for path in (one, other)]
    counts, spare = [0, 0], False
    for left, right in zip_longest(*files):
        counts = [counts[0] + (left is not None), counts[1] + (right is not None)]
        if left is None or right is None:
            spare = spare or bool((left or right or "").strip())
        else:
            yield left, right
    if spare:
        raise InputError(f"{one} has {counts[0]:,} lines, but {other} has {counts[1]:,}")
