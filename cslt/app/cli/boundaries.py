"""`cslt boundaries`: write a recording's words, phones and boundary posteriors for Praat."""

from collections.abc import Iterator
from pathlib import Path

import click
from click import argument, option

from cslt._internal.writing import atomic_file, refuse_collisions
from cslt.app.cli.options import PATH
from cslt.app.cli.process import tune_for_speech
from cslt.errors import InputError
from cslt.values import SAMPLE_RATE, Clip


@click.command()
@argument("audio", type=PATH)
@option("--out", type=PATH, required=True, help="The TextGrid to write.")
@option("--text", help="The words to check. [default: those recognised]")
def boundaries(audio: Path, out: Path, text: str | None) -> None:
    """Write words, phones and boundary posteriors for Praat."""
    tune_for_speech()
    from cslt.audio.reading import read_blocks, read_samples
    from cslt.phonetics.forced_alignment import LONGEST_CLIP
    from prosody.boundaries import BoundaryModel, annotate

    refuse_collisions([audio], [out])
    with atomic_file(out) as draft:
        duration = sum(map(len, read_blocks(audio))) / SAMPLE_RATE
        if text and duration > LONGEST_CLIP:
            raise InputError(f"{audio}: --text takes recordings of up to {LONGEST_CLIP} s; leave it out to recognise")
        speech = [(Clip(read_samples(audio)), text.split())] if text else _recognised(audio)
        try:
            draft.write_text(annotate(speech, duration, BoundaryModel.load()), "utf-8")
        except ValueError as error:
            raise InputError(f"{audio}: {error}") from error


def _recognised(audio: Path) -> Iterator[tuple[Clip, list[str]]]:
    from cslt import Pipeline

    for turn in Pipeline(to=None).stream(audio):
        yield from ((each.clip, [word.text for word in each.words]) for each in turn.segments if each.clip)
