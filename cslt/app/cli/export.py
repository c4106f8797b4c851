"""`cslt export`: write a detector as one ONNX file."""

import sys
from pathlib import Path

import click
from click import option

from cslt.app.cli.options import PATH


@click.command()
@option(
    "--detector", default="general", show_default=True, metavar="FILE", help="An ONNX file, or a shipped one's name."
)
@option("--out", type=PATH, required=True, help="The ONNX file to write.")
def export(detector: str, out: Path) -> None:
    """Write a detector as one ONNX file, to run without Python."""
    from detectors import Detector

    loaded = Detector.load(detector)
    loaded.save(out)
    takes = "words, confidence, start, end" if loaded.card.is_self_contained else "features"
    print(f"cslt: wrote {out}; it takes {takes} and lengths; flag p_error over {loaded.threshold:.3f}", file=sys.stderr)
