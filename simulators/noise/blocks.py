"""Add noise to a block of a corpus: the unit of work that is handed to another process or machine."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from cslt import InputError
from simulators.noise.lines import Noise, Noised
from simulators.simulator import Simulator

ALIGNMENT = re.compile(r" *(?:[0-9]{1,9}-[0-9]{1,9}(?: +|$))+")  # as in "0-0 1-2": source word, target word


class Block(NamedTuple):
    data: bytes  # whole lines, each ending in a newline
    first: int  # the number of the first, from 0
    epoch: int | None  # None for the clean pass


class Result(NamedTuple):
    data: bytes
    edits: bytes
    lines: int
    words: int
    errors: int


@dataclass(frozen=True)
class BlockNoiser:
    simulator: Simulator
    noise: Noise
    name: str  # of the source, for messages
    column: int | None = None  # in a TSV
    with_edits: bool = False

    def __call__(self, block: Block) -> Result:
        lines = decode_lines(block, self.name)
        if block.epoch is None:
            return Result(block.data, b"", len(lines), 0, 0)
        noised, noise, column, epoch = self.simulator.noised, self.noise, self.column, block.epoch
        written, edits, words, errors = [], [], 0, 0
        for number, line in enumerate(lines, block.first):
            if not line or line.isspace():
                written.append(line)
                continue
            text = line.removesuffix("\r")
            cells = None if column is None else text.split("\t")
            try:
                result = noised(cells[column or 0] if cells else text, number, epoch, noise)
            except InputError as error:
                raise InputError(f"{self.name}, line {number + 1}: {error}") from error
            except IndexError:
                raise InputError(f"{self.name}, line {number + 1}: it has no column {(column or 0) + 1}") from None
            if result.before is not result.after:
                line = (_with_source(cells, column or 0, result) if cells else result.text) + line[len(text) :]
                if self.with_edits and result.errors:
                    edits.append(json.dumps({"line": number + 1, "copy": epoch + 1, "edits": list(_edits(result))}))
            written.append(line)
            words += result.words
            errors += result.errors
        return Result(_encode_lines(written), _encode_lines(edits), len(lines), words, errors)


def decode_lines(block: Block, name: str) -> list[str]:
    """Only a newline ends a line."""
    try:
        if (place := block.data.find(b"\0")) < 0:  # which UTF-16 is full of
            return block.data.decode().split("\n")[:-1]
    except UnicodeDecodeError as error:
        place = error.start
    number = block.first + block.data.count(b"\n", 0, place) + 1
    raise InputError(f"{name}, line {number}: not UTF-8 text")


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


def _with_source(cells: list[str], column: int, result: Noised) -> str:
    """An alignment follows both texts, so a target such as "2-1" is never taken for one."""
    side = min(column, 1)
    rest = (
        realign(cell, result.before, result.after, side) if ALIGNMENT.fullmatch(cell) else cell for cell in cells[2:]
    )
    written = [*cells[:2], *rest]
    written[column] = result.text
    return "\t".join(written)


def _edits(result: Noised) -> Iterator[dict[str, object]]:
    position = 0
    for index, (old, new) in enumerate(zip(result.before, result.after, strict=True)):
        if index in result.misheard:
            yield {"word": position, "said": old, "heard": new}
        position += len(old.split())


def _encode_lines(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).encode()
