"""A corpus in one table: which column is the English, and how word alignments follow its errors."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple, Self

from cslt import InputError
from cslt.formats.tables import TABLES, Layout, column_names
from simulators.noise.lines import Noised

ENGLISH_COLUMNS = ("en", "eng", "english", "source", "src", "reference")
ALIGNMENT = re.compile(r" *(?:[0-9]{1,9}-[0-9]{1,9}(?: +|$))+")  # as in "0-0 1-2": source word, target word


class Table(NamedTuple):
    layout: Layout
    column: int  # of the English, from 0
    has_header: bool = False
    width: int | None = None  # of a CSV, where a comma outside quotes would move the English

    @classmethod
    def of(cls, lines: Sequence[str], suffix: str, column: int | None) -> Self | None:
        """From a source's first lines that are not blank; None if it is plain text."""
        is_tabbed = 2 * sum("\t" in line for line in lines) > len(lines)
        if not lines or not (is_tabbed or suffix in TABLES or column is not None):
            return None
        layout = Layout.of(lines[0], suffix)
        names = column_names(layout.split(lines[0]))
        named = [names.index(name) for name in ENGLISH_COLUMNS if name in names]
        has_header = bool(named) and not any(name.count(" ") > 1 or name.endswith((".", "?", "!")) for name in names)
        if layout.delimiter != "\t" and not has_header:
            raise InputError(f"a CSV needs a header that calls one column {' or '.join(ENGLISH_COLUMNS)}")
        english = column if column is not None else named[0] if has_header else 0
        return cls(layout, english, has_header, None if layout.delimiter == "\t" else len(names))

    def cells(self, line: str) -> list[str]:
        cells = self.layout.split(line)
        if self.column >= len(cells):
            raise InputError(f"it has no column {self.column + 1}")
        if self.width not in (None, len(cells)):
            raise InputError(f"{len(cells)} cells, where the header has {self.width}")
        return cells

    def with_source(self, cells: list[str], result: Noised, line: str) -> str:
        """An alignment follows both texts, so a target such as "2-1" is never taken for one."""
        side = min(self.column, 1)
        rest = (realign(c, result.before, result.after, side) if ALIGNMENT.fullmatch(c) else c for c in cells[2:])
        written = [*cells[:2], *rest]
        written[self.column] = result.text
        return self.layout.join(written, like=line)


def realign(alignment: str, before: Sequence[str], after: Sequence[str], side: int = 0) -> str:
    """Each word's links go to whatever took its place. `side` is the English end of a link."""
    sizes = [len(piece.split()) for piece in after]
    places: list[Sequence[int]] = []
    for old, size, stop in zip(before, sizes, accumulate(sizes), strict=True):
        count, new = len(old.split()), range(stop - size, stop)
        places += [[place] for place in new] if size == count else [new] * count
    moved = []
    for link in (each.split("-") for each in alignment.split()):
        word = int(link[side])
        for place in places[word] if word < len(places) else ():
            link[side] = str(place)
            moved.append("-".join(link))
    return " ".join(dict.fromkeys(moved))
