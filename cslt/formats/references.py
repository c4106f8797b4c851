"""Transcripts with what was really said: in the records themselves, in an STM, or in a text file beside each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cslt.errors import InputError
from cslt.formats.json_lines import JSON_LINES
from cslt.formats.lines import kind_of, read_lines, stem_of
from cslt.formats.stm import Stm
from cslt.formats.transcripts import read_transcripts
from cslt.values import Transcript

IN_A_FOLDER = (*JSON_LINES, ".ctm", ".stm")


def read_with_references(paths: Sequence[Path]) -> Iterator[Transcript]:
    """A folder stands for the files in it. Text files are only ever references."""
    files = [file for path in paths for file in (_listed(path) if path.is_dir() else [path])]
    named = [file for file in files if kind_of(file) == ".stm"]
    stm = Stm(named) if named else None
    if not (heard := [file for file in files if kind_of(file) not in (".stm", ".txt")]):
        raise InputError(f"{paths[0]}: there is no recogniser's output here, in JSON or CTM")
    for file in heard:
        transcripts = list(read_transcripts(file))
        beside = [file.with_name(stem_of(file) + suffix) for suffix in (".txt", ".stm")]
        if lacking := [each for each in transcripts if each.reference is None]:
            if len(transcripts) == 1 and beside[0].exists():
                transcripts = [replace(lacking[0], reference=" ".join(text for _, text in read_lines(beside[0])))]
            elif own := stm or (beside[1].exists() and Stm(beside[1:])):
                transcripts = [piece for each in transcripts for piece in own.cut(each)]
            else:
                ways = f'a "reference", an STM or, if it is alone in its file, {beside[0].name}'
                raise InputError(f"{file}: nothing says what was really said in {lacking[0].id}; it needs {ways}")
        yield from transcripts


def _listed(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if kind_of(file) in IN_A_FOLDER and not file.name.startswith("."))
