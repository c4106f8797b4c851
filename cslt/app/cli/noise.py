"""`cslt noise`: add a recogniser's errors to parallel text, on this machine or a cluster."""

import sys
from functools import partial
from pathlib import Path

import click
from click import argument, option

from cslt._internal.writing import STANDARD_STREAM
from cslt.app.cli import options
from cslt.app.cli.options import COUNT, PATH
from cslt.app.cli.process import requires_extra, tune_for_text
from cslt.app.cli.simulate import load_simulator


@click.command()
@argument("source", type=PATH)
@argument("target", type=PATH, required=False)
@option("--out", type=PATH, metavar="PREFIX", help="train.en gives PREFIX.en. [default: standard output]")
@option("--wer", default=0.1, show_default=True, help="The word error rate to reach.")
@option("--copies", type=COUNT, default=1, show_default=True, help="Noisy passes over the corpus.")
@option("--keep-clean", is_flag=True, help="Write a pass without noise first.")
@option(
    "--style",
    type=click.Choice(["written", "spoken"]),
    default="written",
    show_default=True,
    help="Spoken is lower-case and unpunctuated, with numbers in words.",
)
@option("--column", type=COUNT, help="The English column of a table. [default: the one so headed, or 1]")
@option("--edits", type=PATH, help="Write the errors made to this JSON Lines file.")
@option("--jobs", type=COUNT, help="Worker processes. [default: one for each core, up to 8]")
@options.ray
@options.seed
@options.method
@options.simulator
def noise(
    source: Path,
    target: Path | None,
    out: Path | None,
    wer: float,
    copies: int,
    keep_clean: bool,
    style: str,
    column: int | None,
    edits: Path | None,
    jobs: int | None,
    ray: str | None,
    seed: int,
    method: str,
    simulator: str,
) -> None:
    """Make noisy parallel data.

    SOURCE is English text, a TSV or a CSV, or - for standard input. TARGET is its translation, line by line. Either
    may be gzipped.
    """
    from cslt._internal.executor import Cores, parallel_map
    from simulators.noise.bitext import BlockMapper, Files, noise_corpus
    from simulators.noise.lines import Noise

    files = Files(source, target, out or STANDARD_STREAM, edits, column and column - 1)
    settings = Noise(wer, seed, "spoken" if style == "spoken" else "written")
    loaded = load_simulator(simulator, method)
    mapper: BlockMapper = partial(parallel_map, workers=jobs or Cores.of().processes, pool="fork")
    if ray:
        with requires_extra("ray"):
            from cslt._internal.cluster import ray_map
        mapper = partial(ray_map, ray)
    tune_for_text()
    report = noise_corpus(files, loaded, settings, [*([None] if keep_clean else []), *range(copies)], mapper)
    reached = f"word error rate {report.wer:.1%} over {report.words:,} words"
    print(f"cslt: wrote {report.lines:,} lines; {reached}", file=sys.stderr)
