"""The command that serves the API and the page."""

import os
from pathlib import Path

import click
from click import option

from cslt._internal.executor import keep_blas_to_one_thread
from cslt.app.commands import options
from cslt.app.commands.simulators import simulator_option
from cslt.app.extras import requires_extra
from cslt.formats.tables import read_list
from cslt.values import Device


@click.command()
@option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token in CSLT_TOKEN.")
@option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free one.")
@option("--queue", type=click.IntRange(0), default=16, show_default=True, help="Requests that may wait.")
@option("--to", multiple=True, default=["de"], metavar="CODE", show_default=True, help="A target language; repeatable.")
@options.recogniser_option
@options.translator_option
@options.detector_option
@options.careful_option
@options.false_alarms_option
@options.glossary_option
@options.device_option
@simulator_option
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
    simulator: str,
) -> None:
    """Serve the HTTP API, and a page to talk to."""
    chosen, terms = options.choose_detector(detector, careful, recogniser), read_list(glossary)
    keep_blas_to_one_thread()
    with requires_extra("serve"):
        from cslt.app import server
        from cslt.app.loop import Loop
        from cslt.app.server.models import Models

    loop = Loop(None, recogniser, translator, chosen, false_alarms, terms, device)
    server.serve(host, port, os.environ.get("CSLT_TOKEN"), queue, lambda: Models(loop, to, simulator))
