"""`cslt serve`: the HTTP API and the page."""

import os
from pathlib import Path

import click
from click import option

from cslt.app.cli import options
from cslt.app.cli.options import choose_detector
from cslt.app.cli.process import keep_blas_to_one_thread, requires_extra, tune_for_speech
from cslt.formats.tables import read_list
from cslt.values import Device


@click.command()
@option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token in CSLT_TOKEN.")
@option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free one.")
@option("--queue", type=click.IntRange(0), default=16, show_default=True, help="Requests that may wait.")
@option("--to", multiple=True, default=["de"], metavar="CODE", show_default=True, help="A target language; repeatable.")
@options.recogniser
@options.translator
@options.detector
@options.careful
@options.false_alarms
@options.glossary
@options.device
@options.threads
@options.simulator
def serve(
    host: str,
    port: int,
    queue: int,
    to: tuple[str, ...],
    recogniser: str | None,
    translator: str | None,
    detector: str | None,
    careful: bool,
    false_alarms: float | None,
    glossary: Path | None,
    device: Device,
    threads: int | None,
    simulator: str,
) -> None:
    """Serve the HTTP API, and a page to talk to."""
    chosen, terms = choose_detector(detector, careful, recogniser), read_list(glossary)
    keep_blas_to_one_thread()
    tune_for_speech()
    with requires_extra("serve"):
        from cslt.app import server
        from cslt.app.loop import Loop

    loop = Loop(None, recogniser, translator, chosen, false_alarms, terms, device, threads)
    server.serve(host, port, os.environ.get("CSLT_TOKEN"), queue, lambda: server.Models(loop, to, simulator))
