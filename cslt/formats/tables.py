"""Tables, plain or gzipped: TSV, or CSV with commas or semicolons."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

from cslt.errors import InputError, naming
from cslt.formats.text import format_suffix, read_lines

TABLES = (".tsv", ".csv")
QUOTED = re.compile(r'"[^"]*"')
WELL_QUOTED_TSV = re.compile(r'(?:(?:"(?:[^"]|"")*+"|[^"\t]*+)(?:\t|$))++')
CSV_HEADER = re.compile(r'"?[\w.-]*"?(?:[,;] ?"?[\w.-]*"?)+')
EXCELS_HINT = re.compile(r"sep=.")

Row = tuple[str, list[str]]  # its place in the file, and its cells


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
