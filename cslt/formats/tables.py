"""Tables (TSV, or CSV with commas or semicolons), and pairs of texts in tables, JSON Lines or aligned files."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple, Self

from cslt.errors import InputError, naming
from cslt.formats.text import JSON_LINES, format_suffix, read_json_lines, read_lines

TABLES = (".tsv", ".csv")
QUOTED = re.compile(r'"[^"]*"')
WELL_QUOTED_TSV = re.compile(r'(?:(?:"(?:[^"]|"")*+"|[^"\t]*+)(?:\t|$))++')
CSV_HEADER = re.compile(r'"?[\w.-]*"?(?:[,;] ?"?[\w.-]*"?)+')
EXCELS_HINT = re.compile(r"sep=.")

Row = tuple[str, list[str]]  # its place in the file, and its cells

REFERENCE = ("reference", "ref", "text")
HYPOTHESIS = ("hypothesis", "hyp", "pred_text")


class Layout(NamedTuple):
    """How a line divides into cells.

    Most TSVs quote nothing, and their sentences hold quotes. So there a line is taken as quoted only where the header
    is, as R writes it, or where it doubles its quotes, as Excel and pandas do.
    """

    delimiter: str = "\t"
    always_quotes: bool = False

    @classmethod
    def of(cls, header: str, suffix: str) -> Self:
        if "\t" in header or (suffix != ".csv" and not CSV_HEADER.fullmatch(header)):
            return cls("\t", header.startswith('"') and bool(WELL_QUOTED_TSV.fullmatch(header)))
        return cls(max(",;", key=QUOTED.sub("", header).count), always_quotes=True)

    def split(self, line: str, following: Iterable[str] = ()) -> list[str]:
        """A quoted cell may run on into the `following` lines."""
        if not self._is_quoted(line):
            return line.split(self.delimiter)
        lines = (f"{text}\n" for text in chain([line], following))
        try:
            return next(csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise InputError(f"not a readable table: a quoted cell does not end where it should ({error})") from None

    def join(self, cells: Sequence[str], like: str) -> str:
        """Quoted as the line `like` was."""
        if not (self.always_quotes or self._is_quoted(like)):
            return self.delimiter.join(cells)
        quotes_all = like.startswith('"') and f'"{self.delimiter}"' in like
        style: dict[str, Any] = {"quoting": csv.QUOTE_ALL} if quotes_all else {}
        csv.writer(line := StringIO(), delimiter=self.delimiter, lineterminator="", **style).writerow(cells)
        return line.getvalue()

    def _is_quoted(self, line: str) -> bool:
        return '"' in line and (self.always_quotes or ('""' in line and bool(WELL_QUOTED_TSV.fullmatch(line))))


def read_columns(path: Path, *columns: str | Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each column is a name, or several names of which the first one present is taken."""
    return (cells for _, cells in read_placed_columns(path, *columns))


def read_placed_columns(path: Path, *columns: str | Sequence[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    rows = _read_rows(path)
    place, cells = next(rows, (str(path), []))
    header = column_names(cells)
    with naming(place):
        chosen = [_find(header, [column] if isinstance(column, str) else column) for column in columns]
    for place, cells in rows:
        if len(cells) != len(header):
            raise InputError(f"{place}: {len(cells)} cells, where the header has {len(header)}")
        yield place, tuple(cells[index] for index in chosen)


def read_header(path: Path) -> list[str]:
    return column_names(next(_read_rows(path), ("", []))[1])


def read_list(path: Path | None) -> list[str]:
    """Words, terms or sentences: one on each line or, as a spreadsheet saves them, in the first column."""
    if path and format_suffix(path) in TABLES:
        return [cells[0] for _, cells in _read_rows(path)]
    return [text for _, text in read_lines(path, any_ending=True)] if path else []


def column_names(header: Iterable[str]) -> list[str]:
    return [name.strip().strip('"').lower() for name in header]


def _find(header: list[str], names: Sequence[str]) -> int:
    for name in names:
        if header.count(name) > 1:
            raise InputError(f"more than one column is named {name}")
        if name in header:
            return header.index(name)
    raise InputError(f"expected a header with a column named {' or '.join(names)}")


def _read_rows(path: Path) -> Iterator[Row]:
    lines = read_lines(path, keep_blank=True, any_ending=True)
    layout = None
    for place, line in lines:
        if not line.strip() or (not layout and EXCELS_HINT.fullmatch(line)):
            continue
        layout = layout or Layout.of(line, format_suffix(path))
        with naming(place):
            cells = [cell.strip() for cell in layout.split(line, (text for _, text in lines))]
        if any(cells):
            yield place, cells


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
