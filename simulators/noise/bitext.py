"""Stream a parallel corpus through the noise, one pass at a time, in constant memory."""

import gzip
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple, TypeAlias, cast

from wordfreq import get_frequency_dict

from cslt import InputError
from cslt._internal import progress
from cslt._internal.writing import STANDARD_STREAM, atomic_file, refuse_collisions
from cslt.errors import naming
from cslt.formats.text import format_suffix, name_of, read_line_blocks
from cslt.text.tokens import tokenise
from simulators.noise.blocks import Block, BlockNoiser, LineNoiser, Result, Table, decode_lines
from simulators.noise.lines import UNSPOKEN, Noise, split

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
FIRST_LINE = re.compile(rb"\s*.*\n")
CHECKED_BLOCKS = 2

BlockMapper: TypeAlias = Callable[[BlockNoiser, Iterable[Block]], Iterable[Result]]

FEWEST_WORDS = 30  # with fewer, the language is not checked
COMMON = 2e-5  # the frequency of the 4,000th English word or so: four in five words of any English text are commoner
LEAST_COMMON = 0.45
MOST_MARKED = 0.02


class Report(NamedTuple):
    lines: int  # written, in all passes
    words: int  # that could be misheard, in the noisy passes
    errors: int

    @property
    def wer(self) -> float:
        return self.errors / max(self.words, 1)


@dataclass(frozen=True)
class Files:
    """A run's inputs and outputs. With no target, a source that is a .tsv or .csv, or holds tabs, is a table."""

    source: Path
    target: Path | None
    prefix: Path
    edits: Path | None = None
    column: int | None = None  # of the English in a table, from 0

    def output_for(self, path: Path) -> Path:
        """For train.de.gz, it is PREFIX.de.gz."""
        if self.prefix == STANDARD_STREAM:
            return STANDARD_STREAM
        zipped = path.suffix if path.suffix.lower() == ".gz" else ""
        return Path(f"{self.prefix}{Path(path.name.removesuffix(zipped)).suffix}{zipped}")


def noise_corpus(
    files: Files,
    simulator: LineNoiser,
    noise: Noise,
    epochs: Sequence[int | None] = (0,),
    map_blocks: BlockMapper = map,
) -> Report:
    """Write one pass over the corpus for each epoch. An epoch of None is a clean pass."""
    inputs = [files.source, *filter(None, [files.target])]
    outputs = [*map(files.output_for, inputs), *filter(None, [files.edits])]
    if STANDARD_STREAM in (*inputs, *outputs) and files.target:
        raise InputError("two line-aligned files need names, and so does --out; through a pipe, use one TSV")
    refuse_collisions(inputs, outputs)

    with ExitStack() as stack:
        # Every file is closed before any takes its place, so a full disk cannot leave one of a pair.
        drafts = {path: stack.enter_context(atomic_file(path)) for path in outputs if path != STANDARD_STREAM}
        writers = {path: stack.enter_context(_writing(drafts.get(path))) for path in outputs}
        target_lines = _repeat(files.target, len(epochs), writers[outputs[1]]) if files.target else None
        source = stack.enter_context(_rereadable(files.source, len(epochs)))
        if (
            target_lines is not None
            and (lines := sum(data.count(b"\n") for data in _blocks_of(source))) != target_lines
        ):
            raise InputError(f"{files.source} has {lines:,} lines, but {files.target} has {target_lines:,}")

        noiser = BlockNoiser(simulator, noise, name_of(files.source), with_edits=bool(files.edits))
        header, noiser, blocks = _passes(source, files, noiser, epochs)
        writers[outputs[0]].write(header)
        report = Report(0, 0, 0)
        with progress.count_bar("adding noise", " lines") as bar:
            for result in map_blocks(noiser, blocks):
                writers[outputs[0]].write(result.data)
                if files.edits:
                    writers[files.edits].write(result.edits)
                report = Report(report.lines + result.lines, report.words + result.words, report.errors + result.errors)
                bar.update(result.lines)
    return report


def _passes(
    source: Path, files: Files, noiser: BlockNoiser, epochs: Sequence[int | None]
) -> tuple[bytes, BlockNoiser, Iterator[Block]]:
    """A table's header, a noiser that knows its columns, and the blocks of every pass. Checks the first blocks."""
    first_pass = _blocks_of(source)
    start = list(islice(first_pass, CHECKED_BLOCKS))
    lines = [line.rstrip("\r") for line in decode_lines(Block(b"".join(start), 0, None), noiser.name) if line.strip()]
    with naming(noiser.name):
        table = None if files.target else Table.of(lines, format_suffix(files.source), files.column)
    header = found[0] if table and table.has_header and (found := FIRST_LINE.match(start[0])) else b""
    noiser = replace(noiser, table=table, header_lines=header.count(b"\n"))
    check_source(list(_english(lines, table)), noiser.name)

    def blocks() -> Iterator[Block]:
        for index, epoch in enumerate(epochs):
            number = 0
            for position, data in enumerate(_blocks_of(source) if index else chain(start, first_pass)):
                yield Block(body := data if position else data[len(header) :], number, epoch)
                number += body.count(b"\n")

    return header, noiser, blocks()


def _english(lines: Iterable[str], table: Table | None) -> Iterator[str]:
    for line in lines:
        with suppress(InputError):  # the pass itself names the line
            yield table.cells(line)[table.column] if table else line


def _blocks_of(path: Path) -> Iterator[bytes]:
    """A file's blocks without its byte-order mark, which a second pass would put in the middle of the output."""
    return (data if index else data.removeprefix(BYTE_ORDER_MARK) for index, data in enumerate(read_line_blocks(path)))


def _repeat(path: Path, times: int, out: IO[bytes]) -> int:
    """Copy a file to `out` so many times. Returns the number of lines in one copy."""
    lines = 0
    with _rereadable(path, times) as file:
        for data in chain(read_line_blocks(file), *(_blocks_of(file) for _ in range(times - 1))):
            out.write(data)
            lines += data.count(b"\n")
    return lines // times


@contextmanager
def _rereadable(path: Path, times: int) -> Iterator[Path]:
    """A path that can be read `times` times. A pipe is copied to a temporary file if need be."""
    if path.is_file() or (times == 1 and path == STANDARD_STREAM):
        yield path
        return
    with TemporaryDirectory() as folder:
        with (copy := Path(folder, "copy")).open("wb") as file:
            file.writelines(read_line_blocks(path))
        yield copy


@contextmanager
def _writing(path: Path | None) -> Iterator[IO[bytes]]:
    if not path:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with path.open("wb") as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as zipped:  # the same bytes every time
            yield cast(IO[bytes], zipped)


def check_source(lines: Sequence[str], name: str) -> None:
    """Raise if the lines are already cut into subwords, or are mostly not English."""
    raw_tokens = [raw for line in lines for raw in split(line) if raw]
    marked = sum(
        raw.endswith("@@") or raw.startswith(("\u2581", "\u0120", "\uffed")) or _is_wordpiece(raw) for raw in raw_tokens
    )
    if marked > max(MOST_MARKED * len(raw_tokens), 1):
        raise InputError(f"{name}: it is already cut into subwords; add noise first, and cut it afterwards")

    frequencies = get_frequency_dict("en", "small")
    by_line = (
        [w for raw in split(line) if not UNSPOKEN.search(raw) for w in tokenise(raw) if w[0].isalpha()]
        for line in lines
    )
    english = total = 0
    for words in by_line:
        total += len(words)
        english += sum(frequencies.get(word, 0) >= COMMON for word in words)
    if total >= FEWEST_WORDS and english < LEAST_COMMON * total:
        raise InputError(f"{name}: it is mostly not English; are the source and the target swapped?")


def _is_wordpiece(raw: str) -> bool:
    return raw.startswith("##") and raw[2:3].isalpha()
