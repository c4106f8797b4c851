"""Tab-separated text with a header, plain or gzipped. Cells are never quoted, since sentences hold quotes."""

from collections.abc import Iterator
from pathlib import Path

from cslt.errors import InputError
from cslt.formats.lines import read_lines


def read_columns(path: Path, *names: str) -> Iterator[tuple[str, ...]]:
    lines = read_lines(path)
    _, first = next(lines, ("", ""))
    header = [name.strip().lower() for name in first.split("\t")]
    if absent := [name for name in names if name not in header]:
        raise InputError(f"{path}: no column named {absent[0]}")
    for place, line in lines:
        if len(cells := line.split("\t")) != len(header):
            raise InputError(f"{place}: {len(cells)} cells, where the header has {len(header)}")
        yield tuple(cells[header.index(name)] for name in names)
