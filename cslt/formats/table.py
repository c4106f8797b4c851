"""Tables with a header, plain or gzipped: TSV, or CSV with commas or semicolons."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

from cslt.errors import InputError
from cslt.formats.lines import read_lines

Row = tuple[str, list[str]]  # its place in the file, and its cells


def read_columns(path: Path, *columns: str | Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each column is a name, or several names of which the first one present is taken."""
    rows = _read_rows(path)
    header = _header(rows)
    places = [_find(path, header, [column] if isinstance(column, str) else column) for column in columns]
    for place, cells in rows:
        if len(cells) != len(header):
            raise InputError(f"{place}: {len(cells)} cells, where the header has {len(header)}")
        yield tuple(cells[index] for index in places)


def read_header(path: Path) -> list[str]:
    return _header(_read_rows(path))


def _header(rows: Iterator[Row]) -> list[str]:
    return [name.strip(' "').lower() for name in next(rows, ("", []))[1]]


def _find(path: Path, header: list[str], names: Sequence[str]) -> int:
    for name in names:
        if header.count(name) > 1:
            raise InputError(f"{path}: more than one column is named {name}")
        if name in header:
            return header.index(name)
    raise InputError(f"{path}: its first line names no column {' or '.join(names)}")


def _read_rows(path: Path) -> Iterator[Row]:
    lines = read_lines(path)
    place, header = next(lines, (str(path), ""))

    def texts() -> Iterator[str]:
        nonlocal place
        yield header
        for place, line in lines:  # noqa: B007  (the caller's messages name it)
            yield f"{line}\n"

    # A TSV's cells are never quoted, since its sentences hold quotes.
    delimiter = "\t" if "\t" in header else max(",;", key=header.count)
    quote = None if delimiter == "\t" else '"'
    try:
        for cells in csv.reader(texts(), delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True):
            if any(cell.strip() for cell in cells):
                yield place, cells
    except csv.Error as error:
        raise InputError(f"{place}: not a readable table ({error})") from None
